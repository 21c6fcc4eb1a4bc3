"""One schema for the files of a Parquet folder."""

from collections import Counter
from typing import Any

import pyarrow as pa

from pdsplit._utils.messages import listing, quoted
from pdsplit.sources.arrow_types import dtypes_of


def common_schema(files: list[Any]) -> pa.Schema:
    """Parts may differ as pandas' do, such as integers here and floats or only nulls there."""
    if all(file.physical_schema.equals(files[0].physical_schema) for file in files):
        return files[0].physical_schema
    common = _without_empty_types(files[0])
    for file in files[1:]:
        schema = _without_empty_types(file)
        if odd := set(dtypes_of(schema)) ^ set(dtypes_of(common)):
            raise ValueError(
                f"The parts' schemas disagree: only one of {files[0].path} and "
                f"{file.path} has {listing(odd)}."
            )
        for place, field in enumerate(common):
            other = schema.field(field.name) if field.name in schema.names else field
            try:
                common = common.set(place, field.with_type(_common_type(field, other)))
            except pa.ArrowException:
                raise ValueError(
                    f"The parts' schemas disagree: {quoted(field.name)} is {other.type} in "
                    f"{file.path}, and {field.type} before it. Write the parts with one schema."
                ) from None
    return common


def _common_type(one: Any, other: Any) -> pa.DataType:
    both = pa.unify_schemas([pa.schema([one]), pa.schema([other])], promote_options="permissive")
    kind = both.field(0).type
    widened = {one.type, other.type} - {kind, pa.null()}
    if widened and pa.types.is_timestamp(kind) and kind.unit == "ns":
        return pa.timestamp("us", kind.tz)  # nanoseconds end in 2262
    return kind


def _without_empty_types(file: Any) -> pa.Schema:
    """A column of only nulls says nothing about its type: pandas may have made it floats."""
    groups = [file.metadata.row_group(group) for group in range(file.metadata.num_row_groups)]
    nulls: Counter[str] = Counter()
    for chunk in (group.column(place) for group in groups for place in range(group.num_columns)):
        nulls[chunk.path_in_schema] += (chunk.statistics and chunk.statistics.null_count) or 0
    schema, rows = file.physical_schema, file.metadata.num_rows
    fields = (each.with_type(pa.null()) if nulls[each.name] == rows else each for each in schema)
    return pa.schema(fields, schema.metadata)
