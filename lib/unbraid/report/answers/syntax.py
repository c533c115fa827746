"""The answers of the notebooks on syntax and on meaning."""

from unbraid.pipeline.findings.verdicts import leads
from unbraid.report.answers.finding import Finding, Results, control
from unbraid.report.display import listed

_MAPS = {
    "random_start": "triplets, from a random start",
    "lda": "closed-form map (LDA)",
    "distilled": "triplets, starting from LDA",
}


def parsing(results: Results) -> Finding:
    own = results.where(metric="las", variation=None)
    size, *_ = sizes = sorted(own.values("train_size"))
    names = {"full": "raw vectors", "pca": "PCA", "learned": "a matrix learnt with the parser"}
    bars = own.bars(names | _MAPS, train_size=size)
    found = leads(own.table, list(names), "random_start").loc[sizes[:3]]
    lead, paper = found["lead"], found["published lead"]
    headline = "A little; with the fewest trees, far less than published."
    headline = headline if lead[size] < paper[size] / 2 else "Yes."
    return Finding(
        headline if lead[size] > 0 else "Not in this run.",
        [
            f"With {size} trees to learn from, a parser gets {bars[3]:.1f}% of arcs right from a "
            f"triplet map with the published, random start, and {bars[5]:.1f}% with ours. The "
            f"best input that uses no parallel sentences gives {max(bars[:3]):.1f}%.",
            f"The first map's lead is {listed(map('{:.1f}'.format, lead))} points with "
            f"{listed(lead.index)} trees.",
            f"The paper's is {listed(map('{:.1f}'.format, paper))}.",
        ],
        {(f"Arcs right (LAS, %) after {size} training trees", ".1f"): bars},
        "Test sentences. Lines span the random subsets of the training trees.",
    )


def in_use(results: Results) -> Finding:
    own = results.where(part="languages", metric="gain")
    gains = [control(own(n, model=n, language=n), "distilled") for n in own.values("language")]
    names = {"random": "a random sentence", "word edit distance": "edit distance on words"}
    names |= {"raw, aligned": "raw vectors", "distilled, aligned": "the map"}
    found = results.bars(names | {"best possible": "best in the corpus"}, part="search")
    chance, words, _, ours, best = found
    control(ours, "distilled")
    return Finding(
        "Yes, from raw text alone; search gains more modestly."
        if ours > words and min(gains) > 0
        else "The map does, from raw text alone."
        if min(gains) > 0
        else "Not in every language.",
        [
            f"With no tagger and no treebank, a map raises the share of nearest words with the "
            f"same function by {100 * min(gains):.0f} to {100 * max(gains):.0f} points, depending "
            "on the language."
            if len(gains) > 1
            else f"A map raises the share of nearest words with the same function by "
            f"{100 * gains[0]:.0f} points.",
            f"Searching with a map finds sentences whose structure matches the query's by "
            f"{ours:.2f}, where 1 is identical. An edit distance on the words gets {words:.2f}, a "
            f"random sentence {chance:.2f}, and the best in the corpus {best:.2f}.",
        ],
        {
            ("Gain in nearest words with the same function", "+.0%"): gains,
            ("Search: likeness of the hit's structure", ".2f"): found,
        },
        "Sentences that no map was made from, with 95% intervals.",
    )


def meaning(results: Results) -> Finding:
    names = {"raw": "raw vectors", "weighted": "rare words weighted up", "tf-idf": "TF-IDF"}
    names |= {"structure erased (LEACE)": "structure erased", "triplets": "the meaning map"}
    names |= {"supervised": "a supervised encoder"}
    sts = results.bars(names, part="benchmark", metric="spearman")
    first = results.bars(names, part="reverse dictionary", metric="first")
    for bar in (sts[4], first[4]):
        control(bar, "meaning")
    left = results(part="probes", model="syntax", metric="accuracy", property="word identity")
    return Finding(
        "Meaning, if one learns it from two dictionaries." if first[4] > first[0] else "Little.",
        [
            f"A map fitted to pairs of definitions of one word finds the matching definition "
            f"{first[4]:.0%} of the time, against {first[0]:.0%} for raw vectors and "
            f"{first[2]:.0%} for TF-IDF.",
            f"Its correlation with people's ratings of similarity is {sts[4] / 100:.2f}, against "
            f"{sts[0] / 100:.2f} raw. Simple methods get most of that: weighting rare words "
            f"{sts[1] / 100:.2f}, and TF-IDF {sts[2] / 100:.2f}.",
            f"Structure and meaning do not part cleanly: a probe still names a common word from "
            f"the syntax map {left:.0%} of the time.",
        ],
        {
            ("Agreement with people (STS, Spearman × 100)", ".0f"): sts,
            ("Finds the other dictionary's definition", ".0%"): first,
        },
        "Sentences and definitions that no map was fitted to, with 95% intervals.",
    )
