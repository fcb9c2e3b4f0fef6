"""Downloads the two camera clips that the tests read. `./dev test` runs this.

They are the samples that imageio used to ship, under the BSD licence.
"""

from fetch import Wheel, default_cache, fetch

CLIPS = Wheel(
    "imageio==2.9.0",
    ["3604d751f03002e8e0e7650aa71d8d9148144a87daf17cb1f3228e80747f2e6b"],
    {r"imageio/resources/images/(\w+\.mp4)": r"clips/\1"},
)

if __name__ == "__main__":
    fetch(CLIPS, default_cache())
