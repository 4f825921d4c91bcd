"""Parquet, of which only the wanted columns are unpacked."""

import io
from collections.abc import Collection

import numpy as np
import pandas as pd
import pyarrow.parquet

from reliabudget.design.errors import InputError
from reliabudget.evidence.readers.tables import column_key

MOST_PARQUET_ROWS = 50_000_000


def read(data: bytes, name: str, known: Collection[str]) -> pd.DataFrame:
    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(data))
        if file.metadata.num_rows > MOST_PARQUET_ROWS:
            raise InputError(
                f"{name} is over the limit of {MOST_PARQUET_ROWS:,} rows. Pass it as a DuckDB frame."
            )
        headings = file.schema_arrow.names
        table = file.read([heading for heading in headings if column_key(heading) in known])
        frame: pd.DataFrame = table.to_pandas(strings_to_categorical=True, ignore_metadata=True)
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{name} is cut short or damaged ({error}). Save or copy it again.") from None
    return frame.assign(**{heading: np.nan for heading in headings if heading not in frame})
