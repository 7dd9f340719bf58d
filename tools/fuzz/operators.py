"""What goes before and after joins. Each takes a relation, and gives one that can be joined in turn."""

from dataclasses import replace

from .draw import Draw
from .expressions import maybe_filter
from .script import Column, Relation, Script
from .tables import Table, seconds

WINDOWS = [
    ("TUMBLE", [20]),
    ("TUMBLE", [60]),
    ("TUMBLE", [15, 5]),
    ("HOP", [10, 20]),
    ("HOP", [10, 30]),
    ("CUMULATE", [10, 30]),
]
AGGREGATES = ["SUM({})", "COUNT(*)", "COUNT({})", "MIN({})", "MAX({})", "AVG({})", "COUNT(DISTINCT {})"]
AGGREGATES += ["SUM(CASE WHEN {0} > 2 THEN {0} ELSE 0 END)", "COUNT(*) FILTER (WHERE {} > 2)"]


def filtered(script: Script, draw: Draw, rows: Relation, named: bool = False) -> Relation:
    rows = replace(rows, where=rows.where + maybe_filter(draw.within("filter"), rows, 0.7))
    return script.nest(draw, rows.projected(rows.columns), rows, named)


def union(script: Script, draw: Draw, rows: Relation) -> Relation:
    """The table just scanned, and another with the same columns and rows of its own."""
    table = script.tables[-1]
    twin: Table = replace(table, name=f"more_{table.name}", draw=draw.within("twin"))
    script.tables.append(twin)
    more = script.scan(twin)
    more = replace(more, where=maybe_filter(draw.within("filter"), more, 0.3))
    origin = Column("1", f"{rows.alias}_origin", "other", "INT", nullable=False)
    branches = rows.projected([*rows.columns, origin]), more.projected([*more.columns, replace(origin, sql="2")])
    script.features.add("union")
    result = replace(rows, columns=[*rows.columns, origin], identity=[*rows.identity, origin])
    return script.nest(draw, "\nUNION ALL\n".join(branches), result)


def row_number(script: Script, draw: Draw, rows: Relation, partition: list[Column], order: str) -> tuple[str, Relation]:
    """The query for each partition's first row, and a description of its output."""
    rank = f"ROW_NUMBER() OVER (PARTITION BY {', '.join(c.sql for c in partition)} ORDER BY {order}) AS rn"
    inner = script.nest(draw.within("ranked"), rows.select([*(c.selected for c in rows.columns), rank]), rows)
    first = replace(inner, where=[draw.pick("first", ["rn = 1", "rn <= 1", "rn < 2"], [6, 2, 1])])
    identity = [c for c in inner.columns if c.name in [p.name for p in partition]]
    return first.projected(inner.columns), replace(inner, identity=identity, updates=True)


def partition_key(draw: Draw, rows: Relation) -> list[Column]:
    return rows.all("key")[:1] + (rows.all("key2")[:1] if draw.chance("two-keys", 0.2) else [])


def deduplicated(script: Script, draw: Draw, rows: Relation) -> Relation:
    time, direction = rows.first(draw.pick("clock", ["time", "proctime"])), draw.pick("direction", ["DESC", "ASC"])
    query, result = row_number(script, draw, rows, partition_key(draw, rows), f"{time.sql} {direction}")
    # On a plain timestamp or an input that updates, Flink plans it as a top-1.
    script.features.add("deduplication" if rows.timed and not rows.updates else "top-1")
    updates = direction == "DESC" or time.role == "time" or rows.updates
    # Keep-first on event time holds rows back, and the watermark then releases those of many keys at once.
    ordered = rows.ordered and (direction == "DESC" or time.role == "proctime")
    return script.nest(draw, query, replace(result, updates=updates, ordered=ordered))


def top_one(script: Script, draw: Draw, rows: Relation) -> Relation:
    order = [f"{column.sql} {draw.pick('direction', ['DESC', 'ASC'])}" for column in rows.all("number")[:1]]
    if not rows.ordered or not order:
        # Ties would go to whichever row hash order sends first. And unless the order is one column, descending,
        # Flink 2 retracts nothing, so that the rows that led for a moment would show.
        columns = rows.all("number")[:1] + rows.identity
        if rows.updates:
            # A join that stores PROCTIME() misses retractions, and so keeps several versions of one row.
            columns += [column for column in rows.columns if column.role not in ("proctime", "other")]
        parts = [f"COALESCE(CAST({column.sql} AS STRING), '')" for column in dict.fromkeys(columns)]
        order = [f"CONCAT_WS('|', {', '.join(parts)}) DESC"]
    query, result = row_number(script, draw, rows, partition_key(draw, rows), ", ".join(order))
    script.features.add("top-1")
    return script.nest(draw, query, result)


def aggregate_calls(draw: Draw, rows: Relation, prefix: str, windowed: bool) -> list[Column]:
    forms = AGGREGATES + ["LAST_VALUE({})", "FIRST_VALUE({})"] * (rows.ordered and not windowed)
    calls = []
    for name in ["x", "y"][: draw.pick("calls", [1, 2])]:
        argument = draw.pick(f"{name}.argument", rows.all("number"))
        calls.append(Column(draw.pick(name, forms).format(argument.sql), f"{prefix}_{name}", "number", "DOUBLE"))
    if rows.all("text") and draw.chance("text", 0.4):
        calls.append(Column(f"MAX({rows.first('text').sql})", f"{prefix}_text", "text", "STRING"))
    return calls


def group_by(draw: Draw, rows: Relation, groups: list[str], columns: list[Column], calls: list[Column]) -> str:
    having = f"\nHAVING {calls[0].sql} > 1" if draw.chance("having", 0.15) else ""
    return rows.select([c.selected for c in columns + calls], f"\nGROUP BY {', '.join(groups)}{having}")


def aggregated(script: Script, draw: Draw, rows: Relation) -> Relation:
    key = partition_key(draw, rows)
    if draw.chance("distinct", 0.15):
        script.features.add("distinct")
        key += rows.all("number")[:1]
        calls, query = [], rows.select([column.selected for column in key], distinct=True)
    else:
        script.features.add("aggregate")
        calls = aggregate_calls(draw, rows, script.new_alias(), windowed=False)
        query = group_by(draw, rows, [column.sql for column in key], key, calls)
    return script.nest(draw, query, replace(rows, columns=key + calls, identity=key, updates=True, timed=False))


def windowed(script: Script, draw: Draw, rows: Relation, window: tuple[str, list[int]]) -> Relation:
    """The window table function over the rows, with `window_start` and `window_end` as the last two columns."""
    if rows.where or not rows.source.isidentifier():
        # A row has room for one rowtime only.
        columns = [c for c in rows.columns if c.role != "time" or c == rows.first("time")]
        rows = script.nest(draw, rows.projected(columns), replace(rows, columns=columns), named=True)
    time = rows.first("time").sql.partition(".")[2]
    call = f"{window[0]}(TABLE {rows.source}, DESCRIPTOR({time}), {', '.join(map(seconds, window[1]))})"
    edges = [
        Column(f"{rows.alias}.window_{edge}", f"{rows.alias}_{edge}", "window", "TIMESTAMP(3)", nullable=False)
        for edge in ("start", "end")
    ]
    columns = [c for c in rows.columns if c.role != "proctime"] + edges
    return replace(rows, sql=f"TABLE({call}) {rows.alias}", columns=columns, identity=rows.identity + edges)


def window_aggregated(
    script: Script, draw: Draw, rows: Relation, window: tuple[str, list[int]], legacy: bool
) -> Relation:
    prefix = script.new_alias()
    if legacy and window[0] != "CUMULATE":
        script.features.add("group window")
        arguments = ", ".join([rows.first("time").sql, *map(seconds, window[1][: 1 if window[0] == "TUMBLE" else 2])])
        groups = [f"{window[0]}({arguments})"]
        edges = [
            Column(f"{window[0]}_{edge.upper()}({arguments})", f"{prefix}_{edge}", "window", "TIMESTAMP(3)", False)
            for edge in ("start", "end")
        ]
    else:
        script.features.add("window aggregate")
        rows = windowed(script, draw.within("window"), rows, window)
        edges = rows.columns[-2:]
        groups = [edge.sql for edge in edges]
    key, calls = partition_key(draw, rows), aggregate_calls(draw, rows, prefix, windowed=True)
    query = group_by(draw, rows, [column.sql for column in key] + groups, key + edges, calls)
    result = replace(rows, columns=key + calls + edges, identity=key + edges, updates=False, ordered=False, timed=False)
    return script.nest(draw, query, result)
