from pathlib import Path

import mmpretrain
import pytest
from class_folder_samples import RED, make_folders
from mmengine import Config
from mmengine.dataset import default_collate
from mmengine.evaluator import Evaluator
from mmengine.registry import DATASETS, MODELS, DefaultScope

from mmhybrid.apis.classifier_data import use_class_folders
from mmhybrid.core.errors import InputError
from mmhybrid.core.zoo import find_config

STOCK = Path(mmpretrain.__file__).parent / '.mim' / 'configs'


@pytest.fixture
def root(tmp_path):
    return make_folders(tmp_path, {'ant': 5, 'bee': 5, 'cow': 5})


@pytest.mark.parametrize(
    'config',
    [
        'cirnet-tiny_mini-imagenet',
        'resnet20_b2se-recipe_cifar100',
        STOCK / 'shufflenet_v2/shufflenet-v2-1x_16xb64_in1k.py',
        STOCK / 'resnet/resnet18_8xb16_cifar10.py',
    ],
    ids=lambda config: Path(config).stem,
)
def test_a_config_then_trains_and_scores_three_classes(config, root):
    cfg = Config.fromfile(find_config(config))
    use_class_folders(cfg, root)
    cfg.model.setdefault('data_preprocessor', cfg.get('data_preprocessor'))
    with DefaultScope.overwrite_default_scope('mmpretrain'):
        model, evaluator = MODELS.build(cfg.model), Evaluator(cfg.test_evaluator)
        training, testing = (
            DATASETS.build(cfg[f'{key}_dataloader'].dataset) for key in ('train', 'test')
        )
    assert (len(training), len(testing), testing.CLASSES) == (12, 3, ('ant', 'bee', 'cow'))
    batch = model.data_preprocessor(default_collate([training[11]]), True)
    assert model(**batch, mode='loss')['loss'].isfinite()

    preprocessor = model.data_preprocessor
    batch = preprocessor(default_collate([testing[0]]))
    colour = (batch['inputs'] * preprocessor.std + preprocessor.mean)[0, :, 0, 0]
    assert colour.round().tolist() == list(RED)
    predictions = model.eval()(**batch, mode='predict')
    assert len(predictions[0].pred_score) == 3
    evaluator.process(predictions)
    assert list(evaluator.evaluate(1)) == ['accuracy/top1']


def test_wrappers_stay_and_nothing_is_chosen_on_the_scored_split(root):
    cfg = Config.fromfile(STOCK / 'vgg/vgg11_8xb32_in1k.py')
    cfg.train_dataloader.dataset = dict(
        type='RepeatDataset', times=2, dataset=cfg.train_dataloader.dataset
    )
    cfg.default_hooks.checkpoint.save_best = 'auto'
    use_class_folders(cfg, root)
    with DefaultScope.overwrite_default_scope('mmpretrain'):
        assert len(DATASETS.build(cfg.train_dataloader.dataset)) == 24
    assert cfg.model.backbone.num_classes == 3
    assert cfg.default_hooks.checkpoint.save_best is None


def test_one_class_is_refused(tmp_path):
    with pytest.raises(InputError, match='only the class "ant"'):
        use_class_folders(Config(), make_folders(tmp_path, {'ant': 5}))
