"""What BigQuery would read for a statement, by its documented rules.

Each reference to a table is billed apart, for the columns that are used. Rows are skipped only for a filter of
literals or parameters at that very reference, on the partition column or on leading clustering columns.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from sqlglot import exp
from sqlglot.optimizer.pushdown_projections import pushdown_projections
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import Scope, build_scope

from aws_pricing_to_bq.warehouse.schema import Table

_COMPARISONS = (exp.EQ, exp.In, exp.Between, exp.GT, exp.GTE, exp.LT, exp.LTE)


class Scan(NamedTuple):
    table: Table
    columns: frozenset[str]
    filters: dict[str, str]  # by column, in GoogleSQL


def scans(statement: exp.Expr, tables: Mapping[str, Table]) -> Iterator[Scan]:
    query = statement.expression.copy() if isinstance(statement, exp.Insert) else statement.copy()
    if isinstance(query, exp.Values):
        return
    is_rewrite = isinstance(query, exp.Update | exp.Delete)
    if is_rewrite:
        values = [assignment.expression for assignment in query.args.get("expressions") or ()]
        select = exp.select(*values, "1").from_(query.this).where(query.args["where"].this)
        query = select.join(query.args["from_"].this) if query.args.get("from_") else select
    schema: dict[str, Any] = {name: {c.name: c.type for c in table.columns} for name, table in tables.items()}
    query = qualify(query, dialect="bigquery", schema=schema, validate_qualify_columns=False)
    root = build_scope(pushdown_projections(query))
    assert root
    found = list(_scans_of(root, tables))
    yield from found
    if is_rewrite:  # on top of what it reads, it is billed for every column of the blocks that it could change
        yield found[0]._replace(columns=frozenset(column.name for column in found[0].table.columns))


def _scans_of(scope: Scope, tables: Mapping[str, Table]) -> Iterator[Scan]:
    for alias, (_, source) in scope.selected_sources.items():
        if isinstance(source, Scope):
            yield from _scans_of(source, tables)
        elif table := tables.get(source.name):
            columns = frozenset(column.name for column in scope.source_columns(alias))
            yield Scan(table, columns, _filters(scope.expression.args.get("where"), alias, table))
    for inner in (*scope.subquery_scopes, *scope.set_operation_scopes):
        yield from _scans_of(inner, tables)


def _filters(where: exp.Expr | None, alias: str, table: Table) -> dict[str, str]:
    by_column: dict[str, list[str]] = {}
    for condition in _parts(where.this, exp.And) if where else ():
        columns = {(column.table, column.name) for column in condition.find_all(exp.Column)}
        is_plain = all(
            isinstance(each, _COMPARISONS) and isinstance(each.this, exp.Column) and not each.find(exp.Table)
            for each in _parts(condition, exp.Or)
        )
        if is_plain and len(columns) == 1 and (named := columns.pop())[0] == alias:
            bare = condition.transform(lambda node: exp.column(node.name) if isinstance(node, exp.Column) else node)
            by_column.setdefault(named[1], []).append(f"({bare.sql('bigquery')})")
    usable = [table.partition_by] if table.partition_by in by_column else []
    for column in table.cluster_by:
        if column not in by_column:
            break
        usable.append(column)
    return {column: " AND ".join(by_column[column]) for column in usable}


def _parts(condition: exp.Expr, connector: type[exp.Expr]) -> list[exp.Expr]:
    condition = condition.unnest()
    if isinstance(condition, connector):
        return [*_parts(condition.this, connector), *_parts(condition.expression, connector)]
    return [condition]
