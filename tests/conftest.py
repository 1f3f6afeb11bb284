from hypothesis import HealthCheck, settings

from tools import java17

java17.use_in_this_process()

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
