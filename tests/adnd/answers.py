import montecarlo as mc
from montecarlo.params.inventory import parameters


def exact(scenario):
    """Each metric's exact mean."""
    return mc.run(scenario, method="exact", progress=False).summary()["estimate"].to_dict()


def in_force(scenario, key):
    return next(each.in_force for each in parameters(scenario) if each.key == key)
