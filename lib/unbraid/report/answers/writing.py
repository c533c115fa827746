"""The answers of the notebooks on writing and editing definitions."""

from unbraid.report.answers.definitions import NAMES
from unbraid.report.answers.finding import Finding, Results, control

SPLICE, COPY, DECODER = "splice, labelled spans", "splice, tagger's spans", "role VAE"


def table_six(results: Results) -> Finding:
    own = results.first("corpus").where(part="best decoding", metric="bleu_corpus")
    names = {"lstm": "LSTM", "vae": NAMES["vae"], "dsr_vae": NAMES["dsr_vae"]}
    names |= {"flan_t5": "Flan-T5, tuned with roles", "flan_t5 (no roles)": "Flan-T5, without"}
    names |= {"nearest_neighbour": "copy of the nearest entry", "constant": "one fixed definition"}
    lstm, vae, fed, flan, bare, nearest, _ = bars = own.bars(names, "name")
    return Finding(
        "Yes, in this run." if min(vae, fed) > lstm else "No, and all of them write poorly.",
        [
            f"For words that they have never seen defined, the two VAEs score a corpus BLEU of at "
            f"most {max(vae, fed):.1f} out of 100, and the LSTM {lstm:.1f}. Copying the "
            f"definition of the most similar known word scores {nearest:.1f}.",
            f"A small pretrained model, Flan-T5, gets {bare:.1f}, or {flan:.1f} if it must mark "
            "the roles too.",
        ],
        {("Overlap with the real definition (BLEU)", ".1f"): bars},
        "Unseen headwords, with 95% intervals. Each model decodes as suits it best on validation.",
    )


def perplexity(results: Results) -> Finding:
    own = results.where(part="sampled")
    lstm = own("LSTM", name="lstm", metric="perplexity")
    free = own("VAE, its code given free", name="vae", metric="reconstruction")
    paid = own("VAE, its code paid for", name="vae", metric="perplexity")
    fair = own("VAE, trained to pay for it", name="vae (weight 1)", metric="perplexity")
    held = own(name="vae (weight 1)", metric="kl")
    headline = "Only by one that lets them peek at the answer." if free < lstm else "By none."
    return Finding(
        "By a fair one too." if fair.high < lstm.low else headline,
        [
            f"The LSTM's perplexity is {lstm:.0f}, where lower is better. A VAE gets {free:.0f} "
            f"if its code, which is made from the very definition to be predicted, comes free, "
            f"and {paid:.0f} if it is charged for that code.",
            f"Trained on the full charge, it gets {fair:.0f}, with a code that holds {held:.1f} "
            f"nats.",
        ],
        {("Perplexity (lower is better)", ".0f"): [lstm, free, paid, fair]},
        "Unseen headwords, with 95% intervals. The last two bars are upper bounds.",
    )


def defining(results: Results) -> Finding:
    names = {"define": "define", "nearest_neighbour": "copy of the nearest entry"}
    own = results.where(part="unseen words")
    bleu, closest = (own.bars(names, metric=metric) for metric in ("bleu_corpus", "closest"))
    abroad = results.bars(names, part="glossary", metric="bleu_corpus")
    right = results(part="read", metric="right")
    shape = results(part="shapes", model="define", metric="has_shape")
    shaped = results(part="shapes", model="define", metric="closest")
    sense = results(part="senses", model="define", metric="right_sense")
    return Finding(
        "As a first draft, yes; but it is often fluently wrong."
        if closest[0] > closest[1]
        else "Not in this run.",
        [
            f"Shown a few similar entries, it writes definitions with a corpus BLEU of "
            f"{bleu[0]:.1f}; copying the nearest entry gives {bleu[1]:.1f}. {closest[0]:.0%} of "
            f"them are closer in meaning to the word's own definition than to any other word's in "
            f"the test.",
            f"Of twenty drawn by lot, {right:.0%} are right (model-labelled).",
            f"Given an easy sentence, it picks the right one of two senses {sense:.0%} of the "
            f"time.",
            f"Asked for certain roles, it writes them {shape:.0%} of the time, but the meaning "
            f"suffers: only {shaped:.0%} are then closest to the right definition.",
        ],
        {
            ("Overlap with the real definition (BLEU)", ".1f"): bleu,
            ("Closest in meaning to the real definition", ".0%"): closest,
            ("BLEU on a specialist glossary", ".1f"): abroad,
        },
        "Terms that the model was not shown, with 95% intervals.",
    )


def editing(results: Results) -> Finding:
    own = results.where(part="contest", metric="clean")
    methods = own.values("method")
    inks = {DECODER: "role_vae"} | {m: k for k, n in NAMES.items() for m in methods if n in m}
    clean = {m: control(own(m, method=m), inks.get(m, "")) for m in methods}
    pasted, tagged, decoded = (own(method=method) for method in (SPLICE, COPY, DECODER))
    matched = own(method="plain VAE, matched KL")
    anew = results.where(part="rewrites", metric="judge_perplexity")
    fluent = [anew(model=name) for name in ("rewrite", "real", "pasted")]
    rewritten = results(part="rewrites", model="rewrite", metric="rewritten")
    return Finding(
        "Yes, but cut and paste does it better than any VAE." if tagged > decoded else "Yes.",
        [
            f"We give a definition one role from another, the donor. Our role VAE, which has a "
            f"block of its code for each role, does that cleanly in {decoded:.0%} of edits.",
            f"Cutting and pasting the words that its own tagger marks does it in {tagged:.0%}, and "
            f"with the true spans in {pasted:.0%}.",
            f"A plain VAE manages {matched:.0%}, even with a code that holds as much.",
            f"With no donor to paste from, a language model writes one role anew, and keeps the "
            f"rest, in {rewritten:.0%} of tries. Its texts have a perplexity of {fluent[0]:.0f}, "
            f"where real ones have {fluent[1]:.0f} and pasted ones {fluent[2]:.0f} (lower is "
            f"better).",
        ],
        {("Clean swaps: the new span whole, the rest in order", ".0%"): list(clean.values())},
        "Pairs of test definitions, over all the factors, with 95% intervals.",
    )
