from collections import Counter

import pytest
from class_folder_samples import make_folders
from hypothesis import given
from hypothesis import strategies as st

from mmhybrid.core.class_folders import read_class_folders, split_each_class
from mmhybrid.core.errors import InputError


def named(found):
    return Counter(found.classes[label] for label in found.labels)


@pytest.mark.parametrize(
    ('folders', 'roles'),
    [
        (['train', 'val'], ['train', 'val', 'val']),
        (['Training', 'test'], ['train', 'test', 'test']),
        (['train', 'valid', 'test'], ['train', 'val', 'test']),
        (['archive/train', 'archive/val'], ['train', 'val', 'val']),
    ],
)
def test_split_folders_take_their_roles(tmp_path, folders, roles):
    make_folders(tmp_path, {f'{split}/{name}': 2 for split in folders for name in ('b', '猫 a')})
    found = [read_class_folders(tmp_path, role) for role in ('training', 'validation', 'testing')]
    assert [part.split for part in found] == roles
    assert all(named(part) == {'b': 2, '猫 a': 2} and not part.notes for part in found)
    assert len(read_class_folders(tmp_path, 'all').paths) == 4 * len(folders)


@pytest.mark.parametrize('inside', ['', 'train/'])
def test_without_a_split_one_is_made_the_same_anywhere(tmp_path, inside):
    held_out = []
    for place in ('here', 'there'):
        root = make_folders(tmp_path / place, {f'{inside}car': 10, f'{inside}train': 5})
        training, testing = (read_class_folders(root, role) for role in ('training', 'testing'))
        assert (named(training), named(testing)) == (dict(car=8, train=4), dict(car=2, train=1))
        assert not {*training.paths} & {*testing.paths}
        assert '3 of 15 images are held out' in training.notes[0]
        held_out.append([path.relative_to(root) for path in testing.paths])
    assert held_out[0] == held_out[1]


def test_labels_follow_the_training_classes_and_what_is_left_out_is_noted(tmp_path):
    counts = {'train/A': 1, 'train/a': 1, 'train/b/more': 2, 'val/b': 1, 'test': 3, 'train': 1}
    make_folders(tmp_path, {**counts, 'train/.cache': 1, '__MACOSX/train/b': 1})
    (tmp_path / 'val/b/notes.txt').write_text('no image')
    found = read_class_folders(tmp_path, 'testing')
    assert (found.classes, found.labels) == (('A', 'a', 'b'), [2])
    assert named(read_class_folders(tmp_path, 'train'))['b'] == 2
    for words in ('1 images lie directly', 'left out: test', 'no images of A, a', '"A" and "a"'):
        assert words in ' '.join(found.notes)


def test_all_problems_come_in_one_error(tmp_path):
    make_folders(tmp_path, {'train/cat': 2, 'train/dog': 0, 'val/Cat': 3})
    (tmp_path / 'train/cat/text.jpg').write_text('no image')
    whole = (tmp_path / 'train/cat/1.png').read_bytes()
    (tmp_path / 'train/cat/1.png').write_bytes(whole[: len(whole) // 2])
    with pytest.raises(InputError) as caught:
        read_class_folders(tmp_path, 'all')
    for words in (
        '"dog" has no images',
        '3 images of "Cat"',
        'text.jpg: not a',
        '1.png: the image',
    ):
        assert words in str(caught.value)


@pytest.mark.parametrize(
    ('counts', 'split', 'message'),
    [
        ({}, 'all', 'cannot be read'),
        ({'.': 2}, 'all', '2 images and no folders'),
        ({'val/a': 1}, 'training', 'no "train" split, only val'),
        ({'val/a': 1, 'valid/a': 1}, 'all', 'two folders'),
        ({'a': 1, 'b': 1}, 'testing', 'no images in val'),
    ],
)
def test_a_folder_that_cannot_serve_is_refused(tmp_path, counts, split, message):
    with pytest.raises(InputError, match=message):
        read_class_folders(make_folders(tmp_path / 'data', counts), split)


@given(st.lists(st.integers(0, 3), max_size=60), st.randoms())
def test_a_split_is_a_partition_in_proportion_whatever_the_order(labels, random):
    shares = dict(train=6, val=2, test=2)

    def split(pairs):
        parts = split_each_class([name for name, _ in pairs], [n for _, n in pairs], shares)
        return {key: {pairs[index] for index in indices} for key, indices in parts.items()}

    pairs = [(f'{index}.jpg', label) for index, label in enumerate(labels)]
    parts = split(pairs)
    assert parts == split(random.sample(pairs, len(pairs)))
    assert sorted(pair for part in parts.values() for pair in part) == sorted(pairs)
    for label, total in Counter(labels).items():
        for key, share in shares.items():
            assert abs(sum(n == label for _, n in parts[key]) - total * share / 10) <= 1
