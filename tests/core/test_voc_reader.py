"""What users bring in VOC format: layouts, encodings, numbers and faults."""

import io
import struct
import zlib

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support import voc_xml, write_files

from mmhybrid import InputError
from mmhybrid.core import annotations
from mmhybrid.core.images import read_image

CAT = ('cat', 5, 6, 21, 26)
XML = voc_xml(CAT)
BOX = [[4, 5, 20, 25]]


def read(root, files, split='all'):
    return annotations.open_folder(write_files(root, files)).read(split)


def read_one(root, xml, image=None, name='a.jpg'):
    (record,), problems = read(root, {'a.xml': xml, name: image})
    return record, problems


def stems(folder, split):
    return [record.image.stem for record in folder.read(split)[0]]


@pytest.mark.parametrize(
    ('labels', 'images'),
    [
        ('', ''),
        ('annotations/', 'images/'),
        ('ANNOTATIONS/', 'Imgs/'),
        ('VOCdevkit/VOC2007/Annotations/', 'VOCdevkit/VOC2007/JPEGImages/'),
        ('my set é/xml/', 'my set é/photos/'),
    ],
)
def test_any_layout_without_lists_gets_one_seeded_split(tmp_path, labels, images):
    names = [f'photo {index}.v2' for index in range(10)]
    files = {f'{labels}{name}.xml': XML for name in names}
    folder = annotations.open_folder(
        write_files(tmp_path, files | {f'{images}{name}.JPG': None for name in names})
    )
    assert sorted(stems(folder, 'training') + stems(folder, 'testing')) == names
    assert len(stems(folder, 'testing')) == 2
    assert [problem.kind for problem in folder.read('training')[1]] == ['seeded split']
    # Another order of files, and another folder, hold out the same images.
    other = {
        f'{n}{suffix}': c for n in names[::-1] for suffix, c in (('.xml', XML), ('.png', None))
    }
    again = annotations.open_folder(write_files(tmp_path / '.other', other))
    assert stems(again, 'testing') == stems(folder, 'testing')


@pytest.mark.parametrize(
    ('lists', 'roles'),
    [
        (dict(trainval='ab', train='a', val='b', test='c'), ('ab', 'c', 'c')),
        (dict(train='a', valid='b', test='c'), ('a', 'b', 'c')),
        (dict(trainval='abc', train='ac', val='b'), ('ac', 'b', 'b')),
        (dict(trainval='abc', val='b'), ('ac', 'b', 'b')),
        (dict(test='c'), ('ab', 'c', 'c')),
    ],
)
def test_training_never_takes_what_is_scored(tmp_path, lists, roles):
    files = {f'{n}{suffix}': c for n in 'abc' for suffix, c in (('.xml', XML), ('.jpg', None))}
    files |= {f'ImageSets/Main/{name}.txt': '\n'.join(ids) for name, ids in lists.items()}
    folder = annotations.open_folder(write_files(tmp_path, files))
    found = [''.join(stems(folder, role)) for role in ('training', 'validation', 'testing')]
    assert tuple(found) == roles


def test_split_folders_may_repeat_a_name(tmp_path):
    files = {}
    for split, name in (('Train', 'cat'), ('test', 'dog')):
        files |= {f'{split}/images/1.jpg': None, f'{split}/xml/1.xml': voc_xml((name, 1, 1, 9, 9))}
    (record,), problems = read(tmp_path, files, 'testing')
    assert (record.names, record.image.parts[-3], problems) == (('dog',), 'test', [])


def test_a_devkit_with_two_years_means_2007_and_masks_are_not_images(tmp_path):
    files = {'VOC2007/SegmentationClass/a.png': None}
    for year in ('VOC2007', 'VOC2012'):
        files |= {f'{year}/Annotations/a.xml': XML, f'{year}/JPEGImages/a.jpg': None}
        files[f'{year}/ImageSets/Main/test.txt'] = 'a'
    (record,), problems = read(tmp_path, files)
    assert (record.image, problems) == (tmp_path / 'VOC2007/JPEGImages/a.jpg', [])
    (tmp_path / 'VOC2007').rename(tmp_path / 'other')
    with pytest.raises(InputError, match='several data sets'):
        annotations.open_folder(tmp_path)


@pytest.mark.parametrize(
    'listed',
    ['\ufeffa b\r\n\r\né\r\n', ' a b \n\né', 'images/a b.jpg\nC:\\x\\e\u0301.JPG', 'A B\ré'],
)
def test_split_lists_as_people_save_them(tmp_path, listed):
    files = {f'{n}{s}': c for n in ('a b', 'é', 'z') for s, c in (('.xml', XML), ('.jpg', None))}
    records, problems = read(tmp_path, files | {'test.txt': listed}, 'test')
    assert ([record.image.stem for record in records], problems) == (['a b', 'é'], [])


NAMED = voc_xml(('猫 cat', *CAT[1:]))


@pytest.mark.parametrize(
    'xml',
    [
        b'\xef\xbb\xbf' + NAMED.encode(),
        NAMED.encode('utf-16'),
        f'<?xml version="1.0" encoding="GBK"?>{NAMED}'.encode('gbk'),
        f'\r\n<?xml version="1.0"?>{NAMED}'.replace('>', '>\r\n\t'),
        NAMED.replace('xmin', 'XMin').replace('object', 'Object'),
        NAMED.replace(
            '<annotation>', '<annotation xmlns="urn:x"><!-- c --><filename>old</filename>'
        ),
        NAMED.replace('>5<', '> 5.0 <').replace('>21<', '>2.1e1<').replace('>40<', '>40.0<'),
        NAMED.replace('<name>', '<difficult/><name>'),
        NAMED.replace(
            '<name>', '<part><name>ear</name><bndbox><xmin>1</xmin></bndbox></part><name>'
        ),
        NAMED.replace(
            '<name>', '<attributes><attribute><name>x</name></attribute></attributes><name>'
        ),
    ],
)
def test_xml_as_people_save_it(tmp_path, xml):
    record, problems = read_one(tmp_path, xml)
    assert (record.names, record.boxes.tolist(), problems) == (('猫 cat',), BOX, [])
    assert not record.difficult.any()


@given(st.lists(st.tuples(*[st.integers(-100, 600)] * 4, st.booleans()), max_size=30))
def test_boxes_are_shifted_by_one_and_clipped(tmp_path_factory, rows):
    boxes = [(x / 10, y / 10, (x + abs(w)) / 10, (y + abs(h)) / 10, d) for x, y, w, h, d in rows]
    objects = [('cat', *box, f'<difficult>{int(hard)}</difficult>') for *box, hard in boxes]
    record, problems = read_one(tmp_path_factory.mktemp('boxes'), voc_xml(*objects))
    expected = []
    for *box, hard in boxes:
        x1, y1, x2, y2 = (min(max(v - 1, 0), side) for v, side in zip(box, (40, 30, 40, 30)))
        if x2 > x1 and y2 > y1:
            expected.append((x1, y1, x2, y2, hard))
    found = np.c_[record.boxes, record.difficult]
    np.testing.assert_allclose(found, np.reshape(expected, (-1, 5)), atol=1e-5)
    dropped = [problem for problem in problems if 'dropped' in problem.message]
    assert len(dropped) == len(boxes) - len(expected)
    assert all(problem.file.endswith('a.xml') for problem in dropped)


@pytest.mark.parametrize('size', [(0, 0), (30, 40), ('', ''), ('x', 'y')])
def test_a_wrong_size_gives_way_to_the_images(tmp_path, size):
    record, (problem,) = read_one(tmp_path, voc_xml(CAT, size=size))
    assert (record.width, record.height, record.boxes.tolist()) == (40, 30, BOX)
    assert (problem.severity, problem.kind) == ('note', 'size')


@pytest.mark.parametrize(
    ('name', 'pixels'),
    [
        ('a.png', np.full((30, 40), 128, np.uint8)),
        ('a.png', np.full((30, 40, 4), 128, np.uint8)),
        ('a.png', np.full((30, 40, 3), 128 * 257, np.uint16)),
        ('a.tif', np.full((30, 40), 128 * 257, np.uint16)),
        ('a.jpeg', cv2.imencode('.png', np.full((30, 40, 3), 128, np.uint8))[1].tobytes()),
    ],
)
def test_any_kind_of_image_becomes_bgr_bytes(tmp_path, name, pixels):
    record, problems = read_one(tmp_path, XML, pixels, name)
    assert not problems
    np.testing.assert_array_equal(read_image(record.image), np.full((30, 40, 3), 128, np.uint8))


@pytest.mark.parametrize('format', ['JPEG', 'PNG'])
@pytest.mark.parametrize('orientation', range(1, 9))
def test_boxes_stay_on_their_objects_under_exif_rotation(tmp_path, orientation, format):
    stored = np.zeros((30, 40), np.uint8)
    stored[2:12, 4:20] = 255
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(stored).save(file := io.BytesIO(), format, exif=exif)
    upright = read_image(write_files(tmp_path, {'a.jpg': file.getvalue()}) / 'a.jpg')[..., 0]
    x, y, width, height = cv2.boundingRect((upright > 127).astype(np.uint8))
    expected = [x, y, x + width, y + height]
    frames = [voc_xml(('cat', *np.add(expected, 1)), size=upright.shape[::-1])]
    if orientation >= 5:
        assert upright.shape == (40, 30)
        frames.append(voc_xml(('cat', 5, 3, 21, 13), size=(40, 30)))
    for xml in frames:
        record, _ = read_one(tmp_path, xml, file.getvalue())
        assert (record.height, record.width) == upright.shape
        assert record.boxes.tolist() == [expected]


def png_of_size(side):
    header = b'IHDR' + struct.pack('>2I5B', side, side, 8, 2, 0, 0, 0)
    start = b'\x89PNG\r\n\x1a\n\0\0\0\r' + header + struct.pack('>I', zlib.crc32(header))
    return start + b'\0\0\0\0IDAT' + struct.pack('>I', zlib.crc32(b'IDAT'))


@pytest.mark.filterwarnings('ignore::PIL.Image.DecompressionBombWarning')
def test_every_fault_is_reported_in_one_pass(tmp_path):
    entities = ''.join(f'<!ENTITY e{i} "{f"&e{i - 1};" * 10}">' for i in range(1, 10))
    whole = write_files(tmp_path, {'good.jpg': None, 'good.xml': XML}) / 'good.jpg'
    cases = {
        'broken': (XML[:-9], None, 'broken XML'),
        'empty': ('', None, 'broken XML'),
        'comma': (XML.replace('>21<', '>21,5<'), None, "object 1 (line 2): <xmax>: '21,5' is not"),
        'resized': (voc_xml(('cat', 9, 9, 70, 50), size=(80, 60)), None, 'resized after'),
        'nan': (XML.replace('>21<', '>nan<'), None, '<xmax>'),
        'nameless': (XML.replace('cat', ''), None, '<name>: missing'),
        'undeclared': (XML.replace('cat', '狗').encode('gbk'), None, 'encoding'),
        'cut': (XML, whole.read_bytes()[:-300], 'truncated'),
        'text': (XML, b'hello', 'not a JPEG'),
        'large': (XML, png_of_size(10_000), 'limit of 80 megapixels'),
        'huge': (XML, png_of_size(23_000), 'limit of 80 megapixels'),
        'long': (XML + ' ' * 17 * 2**20, None, 'limit of 16 MB'),
        'bomb': (
            f'<!DOCTYPE a [<!ENTITY e0 "x">{entities}]>' + XML.replace('cat', '&e9;'),
            None,
            'entit',
        ),
        'outside': (
            f'<!DOCTYPE a [<!ENTITY e SYSTEM "{tmp_path}/good.xml">]>' + XML.replace('cat', '&e;'),
            None,
            'entities are not allowed',
        ),
    }
    files = {'lonely.xml': XML, 'test.txt': '\n'.join([*cases, 'good', 'lonely', 'ghost'])}
    for name, (xml, image, _) in cases.items():
        files |= {f'{name}.xml': xml, f'{name}.jpg': image}
    with pytest.raises(InputError) as refusal:
        annotations.refuse_errors(read(tmp_path, files, 'test')[1])
    lines = str(refusal.value).splitlines()
    expected = {name: case[2] for name, case in cases.items()}
    for name, cause in (expected | dict(lonely='no image', test='ghost')).items():
        assert any(f'/{name}.' in line and cause in line for line in lines), (name, lines)
    assert not any('good.' in line for line in lines)


def test_widths_stored_as_xmax_are_refused(tmp_path):
    _, problems = read_one(tmp_path, voc_xml(('cat', 20, 20, 8, 8), ('cat', 2, 2, 9, 9)))
    with pytest.raises(InputError, match='width and height are stored as xmax'):
        annotations.refuse_errors(problems)


def test_class_spellings_are_joined_and_unknown_names_refused(tmp_path):
    names = ['Cat', 'cat', 'cat ', 'dog', 'a', 'A']
    record, _ = read_one(tmp_path, voc_xml(*((name, 1, 1, 9, 9) for name in names)))
    counts = annotations.class_counts([record])
    classes = annotations.found_classes(counts)
    assert classes == ('A', 'a', 'cat', 'dog')
    indices, (note,) = annotations.label_indices(counts, classes)
    assert indices['Cat'] == indices['cat']
    assert "'Cat' (1) is read as 'cat' (2)" in note.message
    assert len(set(annotations.label_indices(counts, [*classes, 'Cat'])[0].values())) == 5
    with pytest.raises(InputError, match=r"Found: 'dog' \(1\). Expected: 'A', 'a', 'cat'"):
        annotations.label_indices(counts, classes[:3])


def test_a_copy_in_both_splits_is_found_and_a_loop_of_links_ends(tmp_path):
    pixels = np.zeros((30, 40, 3), np.uint8)
    files = {'train/a.jpg': pixels, 'train/b.jpg': None, 'test/c.jpg': pixels}
    write_files(tmp_path, files | {name.replace('jpg', 'xml'): XML for name in files})
    (tmp_path / 'train' / 'loop').symlink_to(tmp_path)
    records, (problem,) = annotations.open_folder(tmp_path).read('training')
    assert len(records) == 2
    assert (problem.kind, problem.file[-5:], problem.message[-5:]) == (
        'in two splits',
        'a.jpg',
        'c.jpg',
    )


def test_real_sets_have_their_known_counts(shared_data):
    records, problems = annotations.open_folder(shared_data / 'bccd').read('all')
    assert (len(records), sum(len(record.names) for record in records)) == (364, 4886)
    assert [problem.kind for problem in problems] == ['zero area'] * 2
    root = shared_data / 'voc2007-sample'
    for path in (root, root / 'VOCdevkit', root / 'VOCdevkit' / 'VOC2007'):
        assert len(annotations.open_folder(path).read('testing')[0]) == 100
