from tests.support import command

PIPELINE = """\
from ppl.pipeline import Pipeline

def invert(line):
    return 1 / int(line)

invert.costly = True
pipeline = Pipeline()
pipeline.load_text("data").map(invert).save("result")
"""


def test_an_error_in_a_worker_process_names_the_users_line(tmp_path):
    (tmp_path / "inverses.py").write_text(PIPELINE)
    for number in range(4):
        (tmp_path / f"{number}.txt").write_text(f"{number}\n")
    done = command("run", "inverses.py", "-i", "data=*.txt", "--workers", 2, cwd=tmp_path)
    assert done.returncode == 3
    assert "ZeroDivisionError: division by zero (inverses.py:4)" in done.stderr
