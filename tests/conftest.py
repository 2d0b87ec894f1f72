from hypothesis import HealthCheck, settings

UNTIMED = {"deadline": None, "database": None, "suppress_health_check": [HealthCheck.too_slow]}

settings.register_profile("seeded", derandomize=True, max_examples=100, **UNTIMED)
settings.register_profile("fuzz", derandomize=False, max_examples=5000, **UNTIMED)
settings.load_profile("seeded")
