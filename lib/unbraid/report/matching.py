"""Which result of one run answers to which of another, and which of their settings differ."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from unbraid.pipeline.export import cell
from unbraid.runtime.config import leaves
from unbraid.runtime.errors import InputError
from unbraid.runtime.files import read_json

KEYS = ["model", "metric", "condition"]
_NUMBERS = ["value", "low", "high", "floor"]
# These keep rows apart only where one run needs them to. Of two that would do, the later is used.
_DESCRIPTIONS = (
    *("example", "seconds", "pairs", "words", "cell", "name", "bound", "work", "corpora"),
    *("published", "this run", "verdict", "learning_rate", "input_dropout", "standardise"),
    *("reads", "precision", "queries", "chosen"),
)
_SETTINGS = (
    *(
        "hidden_size",
        "labels",
        "decoding",
        "kl_weight",
        "latent_size",
        "groups",
        "mode",
        "posterior",
    ),
    *("reading", "grouping", "treebank", "corpus"),
)


def read_object(path: Path) -> dict[str, object]:
    try:
        found = read_json(path)
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read: {error}.") from error
    if not isinstance(found, dict):
        raise InputError(f"{path} holds a {type(found).__name__}, not an object with names.")
    return found


def read_rows(path: Path) -> pd.DataFrame:
    """Numbers as floats and all else as text, so that "04" and "NA" stay what they are."""
    rows: list[list[str | float]] = []
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            reader = csv.reader(file, strict=True)
            header = next(reader, [])
            if len(set(header)) < len(header) or {"model", "metric", "value"} - set(header):
                raise ValueError("it needs the columns model, metric and value, and none twice")
            for cells in filter(None, reader):
                if len(cells) != len(header):
                    raise ValueError(f"{len(cells)} cells under {len(header)} columns")
                pairs = zip(header, cells, strict=True)
                rows.append([float(c or "nan") if name in _NUMBERS else c for name, c in pairs])
    except (OSError, UnicodeError) as error:
        raise InputError(f"{path} cannot be read: {error}.") from error
    except (ValueError, csv.Error) as error:
        raise InputError(f"{path}, line {max(1, reader.line_num)}: {error}.") from error
    if not rows:
        raise InputError(f"{path} has no rows.")
    # Undo the apostrophe that guards a formula, and the ".0" of an integer among floats.
    return pd.DataFrame(rows, columns=header).replace(r"^'([-=+@])|^(\d+)\.0$", r"\1\2", regex=True)


def differences(
    runs: dict[str, Path], records: dict[str, dict[str, object]], notebooks: list[str]
) -> pd.DataFrame:
    """A difference that holds for only some of the notebooks has their numbers after its name."""
    found: defaultdict[tuple[str, tuple[object, ...]], list[str]] = defaultdict(list)
    for notebook in notebooks:
        used = []
        for run, record in records.items():
            entries = record.get("notebooks", {})
            entry = entries.get(notebook, {}) if isinstance(entries, dict) else None
            own = record | entry if isinstance(entry, dict) else {}
            if not isinstance(settings := own.get("settings"), dict):
                raise InputError(f"{runs[run] / 'run.json'} has no settings for {notebook}.")
            flat = leaves({"profile": own.get("profile")} | settings).items()
            used.append({name: cell(value) for name, value in flat})
        for name in dict.fromkeys(name for each in used for name in each):
            if len(set(values := tuple(each.get(name, "(absent)") for each in used))) > 1:
                found[name, values].append(notebook)
    names = [
        name if where == notebooks else f"{name} ({', '.join(each[:2] for each in where)})"
        for (name, _), where in found.items()
    ]
    index = pd.Index(names, name="setting")
    return pd.DataFrame([values for _, values in found], index, list(runs), dtype=object)


def matched(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Every run's rows, indexed by run and by the condition that identifies a model's metric."""
    table = pd.concat(tables, names=["run"]).droplevel(1)
    text = table.drop(columns=_NUMBERS, errors="ignore").fillna("")
    table[text.columns] = text
    columns = [name for name in text if name not in ("model", "metric", "seed")]
    # What a run has one value of, or none, is as good as a setting, whatever it is called.
    constant = [c for c in columns if text[c].groupby("run").nunique().max() == 1]
    absent = [c for c in columns if any(c not in each for each in tables.values())]
    dotted = [name for name in columns if "." in name]
    order = dict.fromkeys([*_DESCRIPTIONS, *constant, *dotted, *_SETTINGS, *absent])
    loose = [name for name in order if name in columns]
    varied = [name for name in columns if name not in constant]
    firm = [name for name in text if name != "seed" and name not in loose]
    rows = [
        row | {"run": run} for run, row in zip(text.index, text.to_dict("records"), strict=True)
    ]
    conditions = np.empty(len(rows), dtype=object)
    for group in text.groupby(firm, sort=False).indices.values():
        conditions[group] = list(_conditions([rows[at] for at in group], varied, loose))
    return table.set_index(pd.Index(conditions, name="condition"), append=True)


def _conditions(rows: list[dict[str, str]], kept: list[str], loose: list[str]) -> Iterator[str]:
    """What to call rows that agree in all but their run, their seed and the `loose` columns."""

    def distinct(names: list[str]) -> int:
        return len({tuple(map(row.get, ["run", "seed", *names])) for row in rows})

    for name in loose:
        agreed = len({row[name] for row in rows}) == 1 and name not in _DESCRIPTIONS
        rest = [other for other in kept if other != name]
        if not agreed and distinct(rest) == distinct(kept):
            kept = rest
        elif name in _SETTINGS or "." in name:
            # Of {ewt, examples} and {own, examples}, it is plain which two correspond.
            runs = dict.fromkeys(row["run"] for row in rows)
            values = [{row[name] for row in rows if row["run"] == run} for run in runs]
            spare = [each - values[0].intersection(*values) for each in values]
            if all(len(each) == 1 and "" not in each for each in spare):
                odd = dict.fromkeys(each.pop() for each in spare)
                rows = [row | {name: " / ".join(odd)} if row[name] in odd else row for row in rows]
    seen = Counter[object]()
    for row in rows:
        parts = [f"{name} {row[name]}" for name in kept if row[name]]
        seen[key := (row["run"], row.get("seed"), *parts)] += 1
        yield ", ".join([*parts, f"repeat {seen[key]}"] if seen[key] > 1 else parts)


def _keys(rows: pd.DataFrame) -> list[pd.Series | pd.Index]:
    return [rows["model"], rows["metric"], rows.index.get_level_values("condition")]


def over_seeds(rows: pd.DataFrame) -> pd.DataFrame:
    """For each result and run: the mean over seeds, and the span of their values and intervals."""
    ends = rows.reindex(columns=["value", "low", "high"])
    ends = ends.assign(
        low=ends["low"].fillna(ends["value"]), high=ends["high"].fillna(ends["value"])
    )
    groups = ends.groupby([*_keys(rows), "run"], sort=False)
    spans = groups.agg(low=("low", "min"), high=("high", "max"), seeds=("value", "size"))
    return spans.assign(value=groups["value"].mean(skipna=False))


def side_by_side(notebook: str, rows: pd.DataFrame, runs: list[str]) -> pd.DataFrame:
    spans = over_seeds(rows)
    others = [c for c in rows if c not in (*KEYS, *_NUMBERS, *_DESCRIPTIONS) and "." not in c]
    differ = rows[others].groupby(_keys(rows), sort=False).nunique() > 1
    values = spans["value"].unstack().reindex(index=differ.index, columns=runs)
    seeds = spans["seeds"].unstack().reindex_like(values)
    notes = {f"only in {run}": seeds[run].notna() & (seeds.count(axis=1) == 1) for run in runs}
    notes |= {"mean over seeds": seeds.max(axis=1) > 1}
    notes |= {f"matched across {name}": differ[name] for name in others if name != "seed"}
    flags = pd.DataFrame(notes)
    table = values.assign(note=["; ".join(flags.columns[row]) for row in flags.to_numpy()])
    table = table.rename_axis(columns=None).reset_index()
    return table.assign(notebook=notebook)[["notebook", *table]]
