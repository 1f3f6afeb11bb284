from hypothesis import HealthCheck, settings

from tools import java17

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--default-java", action="store_true", help="do not switch to Java 17")


def pytest_configure(config):
    if not config.getoption("--default-java"):
        java17.use_in_this_process()
