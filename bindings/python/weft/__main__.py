"""`python -m weft fetch` downloads the inference engines and the models beforehand."""

import argparse

from weft import _fetch

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m weft", description=__doc__)
    parser.add_argument("command", choices=["fetch"])
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="see `fetch --help`")
    _fetch.main(parser.parse_args().arguments, "python -m weft fetch")
