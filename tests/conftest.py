import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile('quick', derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile('quick')


@pytest.fixture(scope='session')
def shared_data():
    """The folder of real images and weights, which are not ours to ship."""
    folder = os.environ.get('MMHYBRID_TEST_DATA')
    if not folder or not Path(folder).is_dir():
        pytest.skip('MMHYBRID_TEST_DATA does not name a folder of test data')
    return Path(folder).resolve()
