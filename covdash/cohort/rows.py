"""The rows that a plan asks for: further tables joined on, and row filters applied."""

from dataclasses import dataclass

from covdash.checks import Check, warning
from covdash.cohort.cells import identifiers
from covdash.cohort.cohort import FlowStep
from covdash.cohort.filters import in_words, passes
from covdash.cohort.joining import join
from covdash.cohort.plan import DateOrder, Join, Plan
from covdash.cohort.redcap import merge_records
from covdash.cohort.source import Source, Table, require_column
from covdash.errors import InputError


@dataclass(frozen=True, eq=False)
class Rows:
    table: Table
    stays: Table | None
    flow: tuple[FlowStep, ...] = ()
    checks: tuple[Check, ...] = ()

    @property
    def tables(self) -> tuple[Table, ...]:
        return (self.table, self.stays) if self.stays else (self.table,)

    def has(self, name: str) -> bool:
        return any(table.find(name) for table in self.tables)

    def spelled(self, name: str) -> str:
        """The one name under which a plan knows a column, though both tables may have it."""
        return require_column(name, *self.tables)

    def holding(self, name: str) -> Table:
        """The table that has this column. What is said once per stay is taken from the table of stays."""
        tables = self.tables[::-1]
        require_column(name, *tables)
        return next(table for table in tables if table.find(name))


def joined_rows(source: Source, joins: tuple[Join, ...], order: DateOrder | None = None) -> Rows:
    if len(joins) != len(source.joined):
        raise InputError(
            f"The column choices join {len(joins)} further tables, but {len(source.joined)} were given. "
            "Give the same tables, in the same order."
        )
    rows = Rows(source.table, source.stays, checks=tuple(c for table in source.tables for c in table.checks))
    for other, by in zip(source.joined, joins, strict=True):
        target = rows.holding(by.key)
        table, check = target.once(
            ("joined", target.digest, other.digest, by, order),
            lambda: join(target, other, by, order),  # noqa: B023 (called at once)
        )
        tables = (table, rows.stays) if target is rows.table else (rows.table, table)
        rows = Rows(*tables, checks=(*rows.checks, check))
    return rows


def select_rows(source: Source, plan: Plan) -> Rows:
    """A filter on the table of stays also drops those stays' measurements."""
    rows = joined_rows(source, plan.joins, plan.date_order)
    if not len(rows.table.frame):
        raise InputError(f"{source.name} has column names but no rows. Fill in a row for each patient.")
    flow = [FlowStep(step=f"Read from {source.name}", count=len(rows.table.frame))]
    if plan.record_column:
        merged = merge_records(rows.table, plan.record_column, plan.outcome)
        merged_count = len(rows.table.frame) - len(merged.frame)
        flow.append(FlowStep(step="Joined to the first row of their REDCap record", count=merged_count))
        rows = Rows(merged, rows.stays, checks=(*rows.checks, merged.checks[-1]))
    table, stays, checks = rows.table, rows.stays, list(rows.checks)
    for where in plan.where:
        on_stays = rows.holding(where.column) is rows.stays
        target = stays if stays and on_stays else table
        column = plan.column(where.column)
        kept = passes(target, where, column.called(target.require(column.name)))
        words = in_words(where, column.kind)
        if not kept.any():
            raise InputError(
                f"No row is left after keeping those where {words}. Change or remove that filter."
            )
        if kept.all():
            evidence = f"The filter that keeps rows where {words} left out no row."
            remedy = "Check its spelling if it should have."
            checks.append(warning("idle-filter", [where.column], evidence, remedy))
        step = f"Left out by the filter: {words}"
        flow.append(FlowStep(step=step, count=int((~kept).sum()), unit="stays" if on_stays else "rows"))
        if not on_stays:
            table = table.take(kept)
            continue
        stays = target.take(kept)
        if key := plan.named("id"):
            dropped = identifiers(target, target.require(key))[~kept].dropna().astype("str")
            table = table.take(~identifiers(table, table.require(key)).isin(dropped))
    if plan.cut_off:
        column = plan.column(plan.cut_off.column).called(table.require(plan.cut_off.column))
        is_recent = passes(table, plan.cut_off.model_copy(update={"comparison": ">"}), column)
        step = f"Left out: “{column.name}” is after {plan.cut_off.values[0]}, when many cases are still open"
        flow.append(FlowStep(step=step, count=int(is_recent.sum())))
        table = table.take(~is_recent)
    return Rows(table, stays, tuple(flow), tuple(checks))
