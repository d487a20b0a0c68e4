"""After the SELECT list, GoogleSQL reads a name as an alias first, and DuckDB as a column first."""

from sqlglot import exp

_GROUPINGS = (exp.Group, exp.Rollup, exp.Cube, exp.GroupingSets, exp.Tuple, exp.Paren)


def write_out(query: exp.Expr) -> None:
    for select in reversed(list(query.find_all(exp.Select))):
        aliases = {
            each.alias.lower(): each.this
            for each in select.expressions
            if isinstance(each, exp.Alias) and not (each.this.unnest().is_number or each.find(exp.Rand, exp.Uuid))
        }
        clauses = [select.args[name] for name in ("group", "having", "qualify", "order") if select.args.get(name)]
        for clause, column in [(each, name) for each in clauses for name in each.find_all(exp.Column)]:
            value = aliases.get(column.name.lower())
            if value and not column.table and column.parent_select is select and _means_alias(column, value, clause):
                column.replace(written := exp.Paren(this=value.copy()))
                written.type = value.type


def _means_alias(column: exp.Column, value: exp.Expr, clause: exp.Expr) -> bool:
    around, node = [], column.parent
    while node and node is not clause:
        around.append(node)
        node = node.parent
    if isinstance(clause, exp.Group):  # only a bare name can
        return all(isinstance(each, _GROUPINGS) for each in around)
    if isinstance(clause, exp.Order) and len(around) == 1:  # DuckDB agrees on a bare name
        return False
    is_aggregated = any(isinstance(each, exp.AggFunc) and not isinstance(each.parent, exp.Window) for each in around)
    if value.find(exp.AggFunc, exp.Window):
        return not is_aggregated
    return is_aggregated or not isinstance(clause, exp.Having)  # there DuckDB agrees, and would expand it twice
