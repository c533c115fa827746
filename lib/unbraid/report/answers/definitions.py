"""The answers of the notebooks on definitions, their VAEs and disentanglement."""

from unbraid.pipeline.findings import verdicts
from unbraid.report.answers.finding import Finding, Results, control

NAMES = {"vae": "plain VAE", "dsr_vae": "label-fed VAE", "cvae": "conditional VAE"}


def data(results: Results) -> Finding:
    own = results.first("corpus").where(metric="role_share")
    roles = [role for role in own.values("role") if role != "O"]
    shares = {
        role: control(own(role.lower().replace("-", " "), role=role), "vae") for role in roles
    }
    genus, quality, event = (
        own(role=role) for role in ("SUPERTYPE", "DIFFERENTIA-QUALITY", "DIFFERENTIA-EVENT")
    )
    agreed = results(metric="agreement", against="reference", pos="all")
    return Finding(
        "Of a few parts, or roles, that a program can label.",
        [
            f"{genus:.0%} of the definitions name a broader class (the supertype), {quality:.0%} "
            f"narrow it by a quality, and {event:.0%} by something that it does.",
            f"Our labeller agrees with an independent program on {agreed:.0%} of the words.",
        ],
        {("Definitions that have each role", ".0%"): sorted(shares.values(), reverse=True)},
        "The run's own corpus, as our labeller reads it.",
    )


def vaes(results: Results) -> Finding:
    def three(metric: str) -> list:
        own = results.where(metric=metric)
        separate = own("roles as a second task", model="dsr_vae", posterior="separate")
        joint = own(NAMES["dsr_vae"], model="dsr_vae", posterior="joint")
        return [own(NAMES["vae"], model="vae"), joint, control(separate, "dsr_vae (separate)")]

    roles, bleu = three("roles_exact"), three("bleu")
    kept = "It passes the labels on" if roles[1] > 3 * roles[2] else "It keeps little of them"
    return Finding(
        f"{kept}, and writes {'better' if bleu[1] > bleu[0] + 1 else 'no better'}.",
        [
            f"A VAE that is fed a definition's roles gives them all back for {roles[1]:.0%} of "
            f"definitions. One that must find them in the words manages {roles[2]:.0%}.",
            f"The words come back with a BLEU of {bleu[1]:.1f} out of 100, against the plain "
            f"VAE's {bleu[0]:.1f}.",
        ],
        {("All roles come back", ".0%"): roles, ("Words come back (BLEU)", ".1f"): bleu},
        "Test definitions, decoded from their own codes. One training seed.",
    )


def conditional(results: Results) -> Finding:
    obeys = results.bars(NAMES, metric="requested_length")
    before, after = (results(model="cvae", metric=m) for m in ("bleu", "bleu_with_other_roles"))
    return Finding(
        "Yes, in length at least." if obeys[2] > 0.5 else "Seldom, in this run.",
        [
            f"Given the roles of another definition, one for each word, the conditional VAE writes "
            f"that many words {obeys[2]:.0%} of the time; chance is {obeys[0]:.0%}.",
            f"Its likeness to the original (BLEU) goes from {before:.1f} to {after:.1f}.",
        ],
        {("Writes the number of words asked for", ".0%"): obeys},
        "Test definitions. The plain VAE cannot see the request, so its bar is chance.",
    )


def clusters(results: Results) -> Finding:
    own = results.where(metric="purity")
    plain, fed, conditioned = own.bars(NAMES, control="none")
    counts = own("role counts, no model", control="role_counts")
    words = control(own("label-fed, on words alone", model="dsr_vae", control="roles_withheld"))
    chance = control(own("chance", "floor", model="vae", control="none"))
    headline = (
        "Yes, but much as a plain count of the labels does." if counts > fed - 0.03 else "Yes."
    )
    return Finding(
        headline if fed > plain else "No more than the plain VAE's, in this run.",
        [
            f"In the label-fed VAE, {fed:.0%} of a definition's neighbours have its pattern of "
            f"roles, against {plain:.0%} in the plain VAE and {conditioned:.0%} in the "
            f"conditional.",
            f"Counting each role, with no model, gives {counts:.0%}; and without its labels the "
            f"label-fed VAE gives {words:.0%}.",
        ],
        {
            ("Neighbours with the same roles", ".0%"): [
                plain,
                fed,
                conditioned,
                counts,
                words,
                chance,
            ]
        },
        "The ten nearest codes of each test definition, with 95% intervals. Controls are grey.",
    )


def disentanglement(results: Results) -> Finding:
    cells = results.where(part="sweep", variant=None).table
    enough = len(cells) and not verdicts.unfinished_cells(cells)
    own = Results(verdicts.largest(cells)).first("corpus", "grouping", "reading")
    simple = results.first("corpus", "grouping", "reading").where(control="role_counts")

    def bars(metric: str) -> list:
        rows = own.where(metric=metric)
        return [
            *rows.bars(NAMES, control="none"),
            control(rows("label-fed, untrained", model="dsr_vae", control="untrained")),
            control(rows("label-fed, on words alone", model="dsr_vae", control="roles_withheld")),
            simple("role counts, no model", metric=metric),
            control(rows("chance", "floor", model="vae", control="none")),
        ]

    plain, fed, conditioned, _, words, counts, _ = z_diff = bars("z_diff")
    mig = bars("mig")
    headline = "Role labels raise the disentanglement scores"
    headline += ", mostly by giving away the answer." if words - plain < (fed - plain) / 2 else "."
    headline = headline if fed > plain else "Role labels do not raise the disentanglement scores."
    return Finding(
        headline if enough else "These VAEs are too briefly trained to settle it.",
        [
            f"On z-diff, how often a classifier can tell which role two codes share, the label-fed "
            f"VAE scores {fed:.2f} and the plain VAE {plain:.2f}.",
            f"But that encoder is handed the labels that it is scored on, and on words alone it "
            f"gets {words:.2f}.",
            f"A count of the labels, with no model, gets {counts:.2f}, and the conditional VAE, "
            f"which is handed them too, {conditioned:.2f}.",
            f"On the mutual information gap (MIG), which is high if each role has a dimension of "
            f"its own, no VAE here passes {max(mig[:3]):.2f}; the count has {mig[5]:.2f}.",
        ],
        {
            ("Definitions: roles can be told apart (z-diff)", ".2f"): z_diff,
            ("Each role has one dimension (MIG)", ".2f"): mig,
        },
        "VAEs are scored on test definitions, and controls are grey. Lines span the training "
        "seeds, or with one seed a 95% interval.",
    )


def steering(results: Results) -> Finding:
    own = Results(results.where(aids=None).table.query("control != 'untrained'"))
    names = {n: f"extent VAE, {n:,.0f} labelled" for n in sorted(own.values("labels"))}
    names[0] = "plain VAE, none labelled"
    mig, obeyed, stay = (
        own.bars(names, "labels", metric=m) for m in ("mig", "obeyed", "all_others_stay")
    )
    at_once = results(metric="obeyed", aids="bars")
    disentangled = "Disentangled, given many labels" if mig[-1] >= 0.3 else "Partly disentangled"
    return Finding(
        f"{disentangled}, and {'mostly' if obeyed[-1] > 0.6 else 'not clearly'} obeyed.",
        [
            f"Trained on {max(names):,.0f} labelled definitions, our extent VAE reads words alone "
            f"and scores {mig[-1]:.2f} on MIG, which is high if each role has its own dimension. "
            f"The plain VAE scores {mig[0]:.2f}.",
            f"Turning a role's dimension adds or removes that role in {at_once:.0%} of edits, or "
            f"{obeyed[-1]:.0%} with retries; the plain VAE manages {obeyed[0]:.0%}. All the other "
            f"roles stay as they were in {stay[-1]:.0%}.",
        ],
        {("Each role has one dimension (MIG)", ".2f"): mig, ("The decoder obeys", ".0%"): obeyed},
        "Test definitions, with 95% intervals. One training seed.",
    )
