"""One reader for VOC XML, COCO JSON and YOLO text labels, in the usual folder layouts."""

from .classes import class_counts, found_classes, label_indices, missing_classes
from .folder import DataFolder, open_folder, reading_once
from .records import Problem, Record, refuse_errors, summarise

__all__ = [
    'DataFolder',
    'Problem',
    'Record',
    'class_counts',
    'found_classes',
    'label_indices',
    'missing_classes',
    'open_folder',
    'reading_once',
    'refuse_errors',
    'summarise',
]
