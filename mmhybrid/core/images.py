"""Reading images. One policy holds everywhere: an image is turned upright by its EXIF tag."""

import io
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from .errors import InputError
from .files import MB, read_bytes, write_bytes

SUFFIXES = frozenset({'.jpg', '.jpeg', '.jfif', '.png', '.bmp', '.tif', '.tiff', '.webp'})
MAX_MEGAPIXELS = 80
MAX_BYTES = 256 * MB
_FORMATS = ('JPEG', 'PNG', 'BMP', 'TIFF', 'WEBP')
_END_MARKS = (b'\xff\xd9', b'IEND\xaeB`\x82')
_ORIENTATION_TAG = 0x0112


@dataclass(frozen=True)
class Header:
    """An image's upright size, and the EXIF orientation (1 to 8) that makes it upright."""

    width: int
    height: int
    orientation: int


def _inspect(content: bytes) -> Header:
    too_large = InputError(f'the image is over the limit of {MAX_MEGAPIXELS} megapixels')
    try:
        with Image.open(io.BytesIO(content), formats=_FORMATS) as image:
            width, height = image.size
            if width * height > MAX_MEGAPIXELS * 1e6:
                raise too_large
            # The base method, because a PNG's own decodes the whole image to look for the tag.
            orientation = Image.Image.getexif(image).get(_ORIENTATION_TAG, 1)
            if image.format == 'TIFF':  # Pillow may have turned the size already.
                width, height = (image.getexif()[tag] for tag in (256, 257))
            if not content.endswith(_END_MARKS):
                image.load()  # OpenCV would fill a truncated image's missing rows with grey.
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise too_large from error
    except Image.UnidentifiedImageError as error:
        raise InputError('not a JPEG, PNG, BMP, TIFF or WebP image') from error
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(f'the image is damaged or truncated ({error})') from error
    if orientation in (5, 6, 7, 8):
        width, height = height, width
    return Header(width, height, orientation if orientation in range(1, 9) else 1)


def read_header(path: Path) -> Header:
    """Check that a file is a whole image within the limits, as a rule without decoding it."""
    return _inspect(read_bytes(path, MAX_BYTES))


def read_image(path: Path) -> np.ndarray:
    """An upright (H, W, 3) uint8 BGR image, whatever the file's depth and channels."""
    content = read_bytes(path, MAX_BYTES)
    _inspect(content)
    image = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR)
    if image is None:
        raise InputError('the image is damaged')
    return image


def as_bgr(array: np.ndarray) -> np.ndarray:
    """A caller's grey, BGR or BGRA array as (H, W, 3)."""
    channels = {2: 1, 3: array.shape[-1]}.get(array.ndim) if array.size and array.ndim else None
    if array.dtype != np.uint8 or channels not in (1, 3, 4):
        raise InputError(
            f'expected a uint8 image of shape (H, W, 3) in BGR, got {array.dtype} {array.shape}'
        )
    return cv2.cvtColor(array, cv2.COLOR_GRAY2BGR) if channels == 1 else array[..., :3]


def write_image(path: Path, image: np.ndarray) -> None:
    write_bytes(path, cv2.imencode(path.suffix, image)[1].tobytes())
