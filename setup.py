"""The two build steps that setup.cfg cannot express."""

import shutil
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).resolve().parent


class Build(build_py):
    def run(self) -> None:
        super().run()
        self.add_startup_hook()
        self.add_configs()

    def add_startup_hook(self) -> None:
        """The hook goes beside the package. An editable wheel's root is ``install_lib``."""
        install = self.get_finalized_command('install')
        target = install.install_lib if self.editable_mode else self.build_lib
        for name in ('mmhybrid.pth', '_mmhybrid_startup.py'):
            shutil.copy(ROOT / 'mmhybrid' / 'compat' / 'startup' / name, Path(target, name))

    def add_configs(self) -> None:
        """OpenMMLab looks for a package's configs, tools and model index under .mim."""
        target = (ROOT if self.editable_mode else Path(self.build_lib)) / 'mmhybrid' / '.mim'
        shutil.rmtree(target, ignore_errors=True)
        target.mkdir(parents=True)
        for name in ('configs', 'tools', 'model-index.yml'):
            source = ROOT / name
            if self.editable_mode:
                (target / name).symlink_to(Path('..', '..', name), source.is_dir())
            elif source.is_dir():
                shutil.copytree(source, target / name, ignore=shutil.ignore_patterns('__pycache__'))
            else:
                shutil.copy(source, target)


setup(cmdclass={'build_py': Build})
