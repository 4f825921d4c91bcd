from web.building import build
from web.fetching import BUILD

build(BUILD)
size = (BUILD / "reliabudget.html").stat().st_size
print(f"Wrote build/site/, and build/reliabudget.html ({size / 1e6:.1f} MB).")
