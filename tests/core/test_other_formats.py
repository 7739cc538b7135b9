"""COCO JSON and YOLO text labels."""

import json

import numpy as np
import pytest
from pycocotools.coco import COCO
from support import convert, write_files

import mmhybrid
from mmhybrid import InputError
from mmhybrid.core import annotations


@pytest.mark.parametrize('format', ['coco', 'yolo'])
def test_converted_bccd_gives_the_same_boxes(shared_data, tmp_path, format):
    original = annotations.open_folder(shared_data / 'bccd')
    converted = annotations.open_folder(convert(shared_data / 'bccd', tmp_path, format))
    assert converted.classes() == original.classes()
    for role in ('training', 'testing'):
        want, have = (
            sorted(f.read(role)[0], key=lambda r: r.image.name) for f in (original, converted)
        )
        assert [(r.image.name, r.names) for r in have] == [(r.image.name, r.names) for r in want]
        for a, b in zip(have, want):
            np.testing.assert_allclose(a.boxes, b.boxes, atol=1e-3)


@pytest.mark.parametrize('format', ['coco', 'yolo'])
def test_a_converted_set_gives_the_same_score(trained, tmp_path, format):
    model, data = trained / 'final.pth', trained / 'data'
    expected = mmhybrid.test(model, data).value
    assert expected > 0.1
    assert mmhybrid.test(model, convert(data, tmp_path, format)).value == pytest.approx(expected)


def test_coco_reads_as_in_pycocotools(shapes, tmp_path):
    records, _ = annotations.open_folder(convert(shapes, tmp_path, 'coco')).read('test')
    coco = COCO(str(tmp_path / 'annotations' / 'instances_test.json'))
    for record, (key, image) in zip(records, coco.imgs.items(), strict=True):
        objects = coco.imgToAnns[key]
        assert record.image.name == image['file_name']
        assert list(record.names) == [coco.cats[entry['category_id']]['name'] for entry in objects]
        sizes = record.boxes[:, 2:] - record.boxes[:, :2]
        assert np.c_[record.boxes[:, :2], sizes].tolist() == [entry['bbox'] for entry in objects]


def roboflow(**changes):
    annotation = dict(id=1, image_id='0', category_id=7.0, bbox=[4, 5, '16', 20], iscrowd=1)
    return json.dumps(
        dict(
            images=[dict(id=0, file_name='a.jpg'), dict(id=1, file_name='empty.jpg')],
            categories=[dict(id=0, name='pets'), dict(id=7, name='cat', supercategory='pets')],
            annotations=[annotation | changes],
        )
    )


def open_roboflow(root, text):
    files = {f'{split}/{name}.jpg': None for split in ('train', 'valid') for name in ('a', 'empty')}
    files |= {'train/_annotations.coco.json': roboflow(), 'valid/_annotations.coco.json': text}
    return annotations.open_folder(write_files(root, files))


@pytest.mark.parametrize('encoding', ['utf-8', 'utf-8-sig', 'utf-16'])
def test_roboflows_coco_layout(tmp_path, encoding):
    folder = open_roboflow(tmp_path, roboflow().encode(encoding))
    (first, empty), _ = folder.read('testing')
    assert folder.classes() == ('cat',)
    assert first.image == tmp_path / 'valid' / 'a.jpg'
    assert (first.boxes.tolist(), first.difficult.tolist()) == ([[4, 5, 20, 25]], [True])
    assert empty.names == ()


@pytest.mark.parametrize(
    ('text', 'cause'),
    [
        (roboflow()[:-5], 'broken JSON'),
        (roboflow(category_id=3), 'category_id: 3'),
        (roboflow().replace('"cat"', 'null'), 'one has no name'),
        (roboflow(image_id=9), 'image_id: 9'),
        (roboflow(bbox=[1, 2]), 'bbox: expected'),
        (roboflow().replace('categories', 'classes'), 'categories: missing'),
    ],
)
def test_coco_faults_name_their_field(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        annotations.refuse_errors(open_roboflow(tmp_path, text).read('testing')[1])


def read_yolo(root, label, names=('classes.txt', 'no\n007\n')):
    files = {'images/a.jpg': None, 'images/b.jpg': None, 'labels/a.txt': label, names[0]: names[1]}
    return annotations.open_folder(write_files(root, files)).read('all')


@pytest.mark.parametrize(
    'label',
    [
        '1 0.3 0.5 0.4 0.5',
        '\ufeff1.0\t3e-1  .5 0.40 0.5 \r\n\r\n',
        '1 0.1 0.25 0.5 0.25 0.5 0.75 0.2 0.7',
    ],
)
@pytest.mark.parametrize(
    'names',
    [
        ('obj.names', '\ufeffno\r\n007\r\n\r\n'),
        ('data.yaml', 'names: [no, 007]'),
        ('data.yaml', 'names:\n  1: 007\n  0: no'),
    ],
)
def test_yolo_labels_as_people_save_them(tmp_path, label, names):
    (labelled, background), _ = read_yolo(tmp_path, label, names)
    assert (labelled.names, background.names) == (('007',), ())
    np.testing.assert_allclose(labelled.boxes, [[4, 7.5, 20, 22.5]], atol=1e-5)


@pytest.mark.parametrize(
    ('label', 'cause'),
    [
        ('2 0.3 0.5 0.4 0.5', 'line 1: class 2 is not in the list'),
        ('\n1 12 15 16 15', 'line 2: the values look like pixels'),
        ('1 0,3 0,5 0,4 0,5', 'decimals with a point'),
        ('1 0.3 0.5 0.4 0.5 0.9', 'got 6 values'),
        ('1 0.3 0.5 0.4 0.5'.encode('utf-16'), 'save it again as UTF-8'),
    ],
)
def test_yolo_faults_name_their_line(tmp_path, label, cause):
    with pytest.raises(InputError, match=cause):
        annotations.refuse_errors(read_yolo(tmp_path, label)[1])
