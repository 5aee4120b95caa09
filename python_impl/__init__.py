"""The Python reference pipelines. Each file has a twin of the same name in ruby_fixture/."""
