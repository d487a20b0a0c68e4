"""ZetaSQL, the SQL front end that Google's engines share, set up with the features that BigQuery has."""

from functools import cache

import wasmtime
from zetasql import types
from zetasql.core import wasm_client

_KINDS = {"INTEGER": "INT64", "BOOLEAN": "BOOL", "FLOAT": "DOUBLE", "FLOAT64": "DOUBLE"}
_NOT_IN_BIGQUERY = """
    AGGREGATE_FILTERING ARRAY_AGGREGATION_FUNCTIONS ARRAY_EQUALITY ARRAY_FIND_FUNCTIONS ARRAY_GREATEST_LEAST
    ARRAY_ORDERING ARRAY_ZIP CAST_DIFFERENT_ARRAY_TYPES DML_RETURNING IMPLICIT_COERCION_STRING_LITERAL_TO_BYTES
    INLINE_LAMBDA_ARGUMENT INSERT_ON_CONFLICT_CLAUSE JSON_CONTAINS_FUNCTION JSON_MORE_VALUE_EXTRACTION_FUNCTIONS
    JSON_TYPE_COMPARISON LATERAL_JOIN LIMIT_OFFSET_EXPRESSIONS MULTILEVEL_AGGREGATION MULTIWAY_UNNEST
    NULLIFZERO_ZEROIFNULL PI_FUNCTIONS TIMESTAMP_NANOS TIMESTAMP_PICOS UNNEST_AND_FLATTEN_ARRAYS UUID_TYPE
"""


def _caching_config():
    config = wasmtime.Config()
    config.cache = True  # compiling it takes 18 s
    return config


wasm_client.Config = _caching_config


@cache
def language():
    options = types.LanguageOptions.maximum_features()
    options.product_mode = types.ProductMode.PRODUCT_EXTERNAL
    options.reserved_keywords = ["QUALIFY"]
    for name in _NOT_IN_BIGQUERY.split():
        options.enabled_language_features.remove(types.LanguageFeature[f"FEATURE_{name}"])
    options.supported_statement_kinds = [kind for kind in types.ResolvedNodeKind if kind.name.endswith("_STMT")]
    return options


def catalog(**contents):
    functions = types.ZetaSQLBuiltinFunctionOptions(language_options=language())
    return types.SimpleCatalog(name="bigquery", builtin_function_options=functions, **contents)


def type_named(name):
    return types.Type(type_kind=types.TypeKind[f"TYPE_{_KINDS.get(name, name)}"])


def array_of(element):
    return types.Type(type_kind=types.TypeKind.TYPE_ARRAY, array_type=types.ArrayType(element_type=element))
