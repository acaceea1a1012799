"""Speed beside MuJoCo. In each table `microseconds` is the time under the ratio's line."""

from statistics import geometric_mean

from .latex import Values, code, rounded, rows, span, whole
from .tables import Results, Table


def _pair(row: Table) -> list[str]:
    """MuJoCo's time, Tenon's, and their ratio."""
    return [rounded(row["ratio"] * row["microseconds"]), rounded(row["microseconds"]), rounded(row["ratio"])]


def _batches(table: Table) -> Values:
    def cells(row: Table) -> list[str]:
        times = [rounded(row[column]) for column in ("mujoco", "single", "microseconds")]
        return [code(row.text("scene")), *times, rounded(row["ratio"]), rounded(row["over_single"])]

    yield "speed.batch.table", rows(map(cells, table))
    for column in ("ratio", "over_single"):
        yield f"speed.batch.{column}", rounded(geometric_mean(table.numbers(column)))


def _models(table: Table) -> Values:
    yield "speed.models", whole(len(table))
    yield "speed.models.mean", rounded(geometric_mean(table.numbers("ratio")))
    yield "speed.models.span", span(table.numbers("ratio"))


def values(results: Results) -> Values:
    yield from _batches(results.read("bench", "batch"))
    yield from _models(results.read("bench", "models"))
    for name in ("pgs", "pgs_coulomb"):
        sweeps = results.read("bench", name)
        yield f"speed.{name}", span(sweeps.numbers("ratio"))
        yield f"speed.{name}.converged", rounded(min(sweeps.numbers("converged_percent")), 3)
    tables = {
        name: results.read("bench", name) for name in ("step", "gradient", "linearize", "coulomb", "large")
    }

    def cells(scene: str) -> list[str]:
        own = {name: table.where(scene=scene) for name, table in tables.items() if name != "large"}
        ratios = [rounded(own[name]["ratio"]) for name in ("gradient", "coulomb")]
        return [code(scene), *_pair(own["step"]), *_pair(own["linearize"]), *ratios]

    yield "speed.table", rows(map(cells, tables["step"].texts("scene")))
    yield (
        "speed.large.table",
        rows([code(row.text("scene")), row.text("steps"), *_pair(row)] for row in tables["large"]),
    )
    yield "speed.scenes", whole(len(tables["step"]))
    yield "speed.steps", tables["step"].text("steps")
    yield "mujoco.version", tables["step"].text("mujoco_version")
    yield "speed.step.mean", rounded(geometric_mean(tables["step"].numbers("ratio")))
    for name in ("gradient", "linearize", "coulomb"):
        yield f"speed.{name}", span(tables[name].numbers("ratio"))
    counted = (results.read("bench", name) for name in ("step", "models", "coulomb", "large"))
    yield "speed.unconverged", whole(sum(sum(table.numbers("unconverged")) for table in counted))
