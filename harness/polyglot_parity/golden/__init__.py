"""The golden store: `golden/<suite>/<case>/`. Only `content` and `summary` load pyarrow."""
