"""The public classes and functions. Spark and the compiler load only when work needs them."""
