import csv
import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from support import small_config

from mmhybrid.analysis.ablation import Variant, paired_difference, tables
from mmhybrid.analysis.report import write_report


def variant(name, baseline, *scores):
    def result(value):
        darknet = dict.fromkeys(('mAP', 'precision', 'recall', 'F1', 'average_IoU'), value)
        score = dict(mAP=value, darknet=darknet, AP={'=1+1': value, '<b>|$x$': value})
        return dict(score=score, losses=[2, 1], parameters=10**6, macs=10**9)

    return Variant(name, baseline, list(map(result, scores)))


STUDY = [
    variant('cat', None, 0.40, 0.50, 0.60),
    variant('b-cat', 'cat', 0.41, 0.511, 0.609),
    variant('a-cat', 'cat', 0.45, 0.47, 0.61),
]


def test_the_interval_is_that_of_a_paired_t_test():
    values, baseline = np.random.default_rng(0).random((2, 4))
    interval = stats.ttest_rel(values, baseline).confidence_interval()
    assert paired_difference(values, baseline)[1:] == pytest.approx(tuple(interval))


def test_a_steady_gain_is_told_from_noise_of_the_same_size():
    rows = [row for row in tables(STUDY)[0].rows if row[0] == 'darknet mAP']
    assert [row[3] for row in rows] == pytest.approx([1, 1])
    assert [row[6:] for row in rows] == [('better', 1.49), ('within noise', 0.76)]
    alone = tables([variant('cat', None, 0.4), variant('b-cat', 'cat', 0.9)])
    assert 'cannot tell' in alone[0].rows[1][6]


def test_names_stay_text(tmp_path):
    write_report(STUDY, '<script>', tmp_path)
    with (tmp_path / 'classes.csv').open(encoding='utf-8-sig') as file:
        assert list(csv.reader(file))[1] == ["'=1+1", '50.00', '51.00', '51.00']
    page = (tmp_path / 'report.html').read_text()
    assert '&lt;b&gt;' in page
    assert not any(tag in page for tag in ('<b>', '<script>'))
    assert r'\<b\>\|\$x\$' in (tmp_path / 'report.md').read_text()


def test_a_study_runs_once_and_refuses_other_settings(run, shapes, tmp_path, monkeypatch):
    arguments = 'ablate', small_config(tmp_path, 'elsewhere'), '--data', shapes, '--seeds=1'
    first = run(*arguments, '--epochs=1')
    found = {p.parts[-3]: json.loads(p.read_text()) for p in Path().glob('*/*/*/*/result.json')}
    assert len({result['parameters'] for result in found.values()}) == 6
    assert (
        f'{100 * found["b-add"]["score"]["mAP"]:.2f}'
        in Path('work_dirs/ablation/cost.csv').read_text()
    )
    assert found['cat']['losses_by_step'] == [[4, pytest.approx(found['cat']['losses'][0])]]
    monkeypatch.setattr('mmhybrid.apis.study.train', None)
    assert run(*arguments, '--epochs=1').partition('Differences')[2] in first
    assert 'other settings' in run(*arguments, '--epochs=2', status=1)


def test_classifiers_are_compared_with_the_first(run, shared_data):
    configs = 'resnet20_b2se-recipe_cifar10', 'b2se-resnet20_cifar10'
    options = '--seeds=1', '--epochs=1', '--cfg-options', 'train_dataloader.dataset.indices=8'
    run('ablate', *configs, '--data', shared_data / 'imagenette-sample', *options)
    assert (
        f'top-1,{configs[1]},{configs[0]}' in Path('work_dirs/ablation/differences.csv').read_text()
    )
