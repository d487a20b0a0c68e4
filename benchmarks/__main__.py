"""`make bench`. Each module also runs alone, as in `python -m benchmarks.staging`."""

from benchmarks import bills, commands, loading, postgres, staging

for module in (staging, loading, commands, bills, postgres):
    module.main()
