def rows(folder):
    yield from ()
