"""Parquet, which needs the package's `parquet` extra."""

import io

import pandas as pd

from reliabudget.design.errors import InputError

MOST_PARQUET_ROWS = 50_000_000


def read(data: bytes, name: str) -> pd.DataFrame:
    try:
        import pyarrow.parquet
    except ImportError:
        raise InputError(
            f'{name} is Parquet, which needs pyarrow. Run pip install "reliabudget[parquet]", or save it as CSV.'
        ) from None
    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(data))
        if file.metadata.num_rows > MOST_PARQUET_ROWS:
            raise InputError(
                f"{name} is over the limit of {MOST_PARQUET_ROWS:,} rows. Pass it as a DuckDB frame."
            )
        frame: pd.DataFrame = file.read().to_pandas(strings_to_categorical=True, ignore_metadata=True)
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{name} is cut short or damaged ({error}). Save or copy it again.") from None
    return frame
