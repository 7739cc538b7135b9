import json
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
import torch
from mmengine import Config
from support import voc_xml, write_files

import mmhybrid
from mmhybrid import InputError
from mmhybrid.core.images import read_image
from mmhybrid.deploy.network import HostPipeline
from mmhybrid.deploy.predictor import open_model
from mmhybrid.engine import model_file, settings
from mmhybrid.evaluation.fonts import legible


@pytest.fixture
def model(trained):
    return trained / 'final.pth'


@pytest.fixture
def photo(trained):
    return trained / 'data' / 'JPEGImages' / '000130.jpg'


def test_paths_arrays_and_lists_agree(model, photo):
    predictor, pixels = mmhybrid.load(model), read_image(photo)
    want = predictor(photo, score_thr=0.05)
    assert len(want.boxes)
    for have in predictor([str(photo), pixels, cv2.cvtColor(pixels, cv2.COLOR_BGR2BGRA)], 0.05):
        np.testing.assert_allclose(have.boxes, want.boxes, atol=1e-3)
    with pytest.raises(InputError, match='uint8'):
        predictor(pixels / 255)


def test_a_bad_file_loses_no_other_and_no_picture_overwrites_another(run, model, photo):
    content = photo.read_bytes()
    files = {
        'in/a.jpg': content,
        'in/a.jpeg': content,
        'in/b.jpg': content[:500],
        'in/sub/é.png': None,
    }
    write_files('.', files)
    arguments = 'predict', model, 'in', 'absent.jpg', '--json=r.json', '--score-thr=0.05'
    for _ in range(2):  # The second run must not read the first one's pictures.
        output = run(*arguments, '--out=in/out', status=1)
    assert 'in/b.jpg: the image is damaged' in output
    assert 'absent.jpg: not found' in output
    entries = json.loads(Path('r.json').read_text())
    assert ['error' in entry for entry in entries] == [False, False, True, False, True]
    predictor = mmhybrid.load(model)
    want = predictor(photo, 0.05).to_json(predictor.classes)[0]
    assert entries[0]['detections'][0] == want | dict(score=pytest.approx(want['score'], abs=1e-4))
    assert sorted(path.name for path in Path('in/out').rglob('*.*')) == [
        'a-2.jpg',
        'a.jpg',
        'é.png',
    ]
    assert 'input folder' in run('predict', model, 'in', '--out=in', status=1)
    run('predict', model, 'in/a.jpg', '--out=in')
    assert Path('in/a.jpg').read_bytes() == content


def test_a_video_gives_every_frame(run, model, photo):
    writer = cv2.VideoWriter('clip.avi', cv2.VideoWriter.fourcc(*'MJPG'), 10, (96, 96))
    for _ in range(9):
        writer.write(read_image(photo))
    writer.release()
    run('predict', model, 'clip.avi', '--out=out', '--json=r.json', '--score-thr=0.05')
    entries = json.loads(Path('r.json').read_text())
    assert [entry['frame'] for entry in entries] == list(range(9))
    assert all(entry['detections'] for entry in entries)
    assert cv2.VideoCapture('out/clip.mp4').get(cv2.CAP_PROP_FRAME_COUNT) == 9


def test_a_class_that_the_model_lacks_scores_zero_and_is_named(model, photo, tmp_path):
    files = {
        'a.jpg': photo.read_bytes(),
        'a.xml': voc_xml(('Circle', 1, 1, 9, 9), ('cow', 1, 1, 9, 9)),
    }
    score = mmhybrid.test(model, write_files(tmp_path, files), 'all')
    assert list(score.details['AP']) == ['circle', 'cow']
    assert 'lacks these classes, which score 0: cow' in score.text
    write_files(tmp_path, {'a.xml': voc_xml(('cow', 1, 1, 9, 9))})
    with pytest.raises(InputError, match=r'Found: cow\. Expected: circle, square, triangle'):
        mmhybrid.test(model, tmp_path, 'all')


def test_a_users_own_test_pipeline_is_obeyed(trained, photo, tmp_path):
    checkpoint = model_file.read_checkpoint(trained / 'final.pth')
    cfg = Config.fromfile(next(trained.glob('*.py')))
    cfg.test_dataloader.dataset.pipeline[1].keep_ratio = True
    model_file.save_model(tmp_path / 'm.pth', checkpoint['state_dict'], cfg, tuple('abc'))
    ours, theirs = mmhybrid.load(trained / 'final.pth'), mmhybrid.load(tmp_path / 'm.pth')
    square = read_image(photo)
    np.testing.assert_allclose(theirs(square, 0.05).boxes, ours(square, 0.05).boxes, atol=0.01)
    assert theirs(square[:48], 0.005).scores[0] != pytest.approx(ours(square[:48], 0.005).scores[0])


@pytest.mark.parametrize('name', ['cirnet-small_mini-imagenet', 'cirnet-small_cifar10'])
def test_a_classifier_trains_scores_and_predicts(run, shared_data, name):
    data = Path('data')
    for folder in sorted((shared_data / 'imagenette-sample' / 'val').iterdir())[:2]:
        shutil.copytree(folder, data / folder.name)
    run('train', name, '--data', data, '--epochs=1', '--work-dir=run', '--batch-size=4')
    run('test', 'run/final.pth', '--data', data, '--json=score.json')
    logged = json.loads(Path('run/history.json').read_text())[-1]['accuracy/top1']
    assert 100 * json.loads(Path('score.json').read_text())['top1'] == pytest.approx(logged)
    photo = next(data.glob('*/*'))
    run('predict', 'run/final.pth', photo, '--json=r.json', '--out=out')
    assert len(json.loads(Path('r.json').read_text())[0]['classes']) == 2

    # Our preprocessing equals that of MMPreTrain's own pipeline.
    module, description = open_model('run/final.pth')
    seen = []
    module.backbone.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0]))
    HostPipeline(module, description)(image := read_image(photo))
    ours = mmhybrid.load('run/final.pth').card.preprocess([image])
    torch.testing.assert_close(torch.from_numpy(ours), seen[0], atol=1e-5, rtol=0)
    assert settings.load_config(name).default_scope == description['scope']


def test_any_name_is_drawn_in_a_font_that_has_its_letters():
    from matplotlib.font_manager import get_font

    assert legible('żółw кот')[0] == 'żółw кот'
    for name in ('猫', 'ねこ', 'बिल्ली'):
        text, font = legible(name)
        assert text
        assert all(get_font(font).get_char_index(ord(letter)) for letter in text)
