"""Stage: where the map's clusters split a dependency label, or join two."""

import pandas as pd
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize

from unbraid.corpora.contacts import has_contact_details
from unbraid.pipeline.syntax.distillation import Map
from unbraid.pipeline.syntax.neighbours import Pool
from unbraid.syntax.neighbours import CLUSTER_COUNTS
from unbraid.syntax.words import is_content

PURE, SHARED = 0.6, 0.25  # of a cluster's words: one label's share, and a second one's


def _clues(pool: Pool) -> pd.DataFrame:
    """What could set a word apart from others of its label, each as a phrase."""
    rows = []
    for word in pool.words.itertuples():
        tree, at = pool.trees[word.sentence], word.position
        words, head = ["(start)", *map(str.lower, tree.words), "(end)"], tree.heads[at]
        own = [words[i] for i, above in enumerate(tree.heads, 1) if above == at + 1]
        marker = next((each for each in own if not is_content(each) and each.isalpha()), "nothing")
        found = {"tag": f"tag {word.tag}", "marker": f"marked by {marker}"}
        found |= {"before": f"after {words[at]}", "after": f"before {words[at + 2]}"}
        rows.append(found | {"head": f"under {word.head_label}" if head else "the root"})
    return pd.DataFrame(rows, index=pool.words.index)


def _telling(inside: pd.DataFrame, outside: pd.DataFrame) -> str:
    """The two clues whose share in a cluster is furthest above their share outside it."""
    shares = [rows.stack().value_counts() / max(1, len(rows)) for rows in (inside, outside)]
    best = shares[0].sub(shares[1], fill_value=0).nlargest(2).index
    return "; ".join(f"{clue} ({shares[0].get(clue, 0):.0%})" for clue in best)


def describe_clusters(pool: Pool, f: Map) -> pd.DataFrame:
    """A row a cluster: its two commonest labels, what marks it out, and its most central words.

    `kind` is "split" where several clusters are mostly of one label, and "joined" where one cluster
    holds two labels in earnest. `clues` compare it with the other words of its labels.
    """
    words, clues, vectors = pool.words, _clues(pool), normalize(pool.vectors(f))
    count = min(max(CLUSTER_COUNTS), 1 + len(words) // 20)
    fit, rows = KMeans(count, n_init=3, random_state=pool.run.settings.seed).fit(vectors), []
    for cluster in set(fit.labels_):
        inside = fit.labels_ == cluster
        shares = words.loc[inside, "label"].value_counts(normalize=True)
        shown = shares.head(2 if shares.iloc[1:2].sum() >= SHARED else 1)
        central = words[inside].iloc[(-vectors[inside] @ fit.cluster_centers_[cluster]).argsort()]
        examples = [
            (["…"], [])  # a few words of an address would pass for any others
            if has_contact_details(" ".join(sentence := pool.trees[word.sentence].words))
            else (sentence[max(0, at - 4) : at + 4], [min(at, 4)])
            for word in central.drop_duplicates("word").head(2).itertuples()
            for at in [word.position]
        ]
        rows.append(
            {
                "kind": "joined"
                if len(shown) > 1
                else "split"
                if shown.iloc[0] >= PURE
                else "mixed",
                "label": shown.index[0],
                "labels": ", ".join(f"{label} {share:.0%}" for label, share in shown.items()),
                "words": int(inside.sum()),
                "clues": _telling(clues[inside], clues[~inside & words["label"].isin(shown.index)]),
                "examples": examples,
            }
        )
    table = pd.DataFrame(rows).sort_values("words", ascending=False)
    alone = (table["kind"] == "split") & ~table.duplicated(["kind", "label"], keep=False)
    return table.assign(kind=table["kind"].mask(alone, "whole"))
