"""The Arrow schema of results, which Parquet and Spark share."""

import pyarrow as pa

_TEXT_ATTRIBUTES = ("name", "organ", "laterality", "certainty", "icd10", "role")
ENTITY = pa.struct(
    {
        "start": pa.int32(),
        "end": pa.int32(),
        "label": pa.string(),
        "text": pa.string(),
        "score": pa.float64(),
        "attributes": pa.struct(
            {**dict.fromkeys(_TEXT_ATTRIBUTES, pa.string()), "mm": pa.list_(pa.float64()), "negated": pa.bool_()}
        ),
    }
)
RESULTS = {
    "entities": pa.list_(ENTITY),
    "fields": pa.map_(pa.string(), pa.list_(pa.string())),
    "status": pa.string(),
    "needs_review": pa.bool_(),
}
