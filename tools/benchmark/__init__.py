"""Times ppl against hand-written jobs: python -m tools.benchmark --help"""
