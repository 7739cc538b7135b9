"""Our registries. Their parent is MMEngine's root, so ``mmhybrid.X`` resolves from either host.

MMEngine swallows an ImportError raised here: import nothing that can be missing.
"""

from mmengine import registry as root

from mmhybrid import compat

compat.install()


def _child(parent: root.Registry, *locations: str) -> root.Registry:
    return root.Registry(parent.name, parent=parent, scope='mmhybrid', locations=list(locations))


MODELS = _child(root.MODELS, 'mmhybrid.models')
DATASETS = _child(root.DATASETS, 'mmhybrid.data.datasets', 'mmhybrid.data.classification')
FUNCTIONS = _child(root.FUNCTIONS, 'mmhybrid.data.batches')
METRICS = _child(root.METRICS, 'mmhybrid.evaluation.metric')
HOOKS = _child(root.HOOKS, 'mmhybrid.engine.hooks')
RUNNERS = _child(root.RUNNERS, 'mmhybrid.engine.runner')
OPTIMIZERS = _child(root.OPTIMIZERS, 'mmhybrid.engine.muon')
OPTIM_WRAPPERS = _child(root.OPTIM_WRAPPERS, 'mmhybrid.engine.optimizer')
OPTIM_WRAPPER_CONSTRUCTORS = _child(root.OPTIM_WRAPPER_CONSTRUCTORS, 'mmhybrid.engine.optimizer')
PARAM_SCHEDULERS = _child(root.PARAM_SCHEDULERS, 'mmhybrid.engine.schedule')
