"""Small folders of images for the tests of classification data."""

from PIL import Image

RED = (200, 0, 0)


def make_folders(root, counts):
    """``counts`` maps a folder under ``root`` to how many red images it holds."""
    for folder, count in counts.items():
        (root / folder).mkdir(parents=True, exist_ok=True)
        for number in range(count):
            Image.new('RGB', (50, 40), RED).save(root / folder / f'{number}.png')
    return root
