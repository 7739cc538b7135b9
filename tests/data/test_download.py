import hashlib
import io
import tarfile
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from mmhybrid.data import download


def pack(source, split):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode='w') as tar:
        listed = f'ImageSets/Main/{split}.txt'
        names = [listed]
        for stem in (source / listed).read_text().split():
            names += [f'Annotations/{stem}.xml', f'JPEGImages/{stem}.jpg']
        for name in names:
            tar.add(source / name, f'VOCdevkit/VOC2007/{name}')
    return buffer.getvalue()


@pytest.fixture
def archives(shapes, monkeypatch):
    """Small archives that stand for the official ones."""
    official = download.ARCHIVES['VOC2007']
    contents = {archive.name: pack(shapes, archive.split) for archive in official}
    small = [replace(a, md5=hashlib.md5(contents[a.name]).hexdigest()) for a in official]
    monkeypatch.setitem(download.ARCHIVES, 'VOC2007', small)
    monkeypatch.setattr(download, 'official_mirrors', lambda year: [])
    return contents


@pytest.fixture
def server(archives, monkeypatch):
    """/good serves the archives, /flaky hangs up half way, /corrupt alters them, /down fails."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            _, kind, name = self.path.split('/')
            start = int(self.headers.get('Range', 'bytes=0-')[6:-1])
            requests.append((kind, start))
            body = archives[name][start:][:: -1 if kind == 'corrupt' else 1]
            self.send_response(503 if kind == 'down' else 206 if start else 200)
            self.send_header('Content-Length', len(body))
            self.end_headers()
            self.wfile.write(body[: len(body) * 3 // 4] if kind == 'flaky' and not start else body)

        def log_message(self, *args):
            pass

    monkeypatch.setenv('no_proxy', '127.0.0.1')
    with HTTPServer(('127.0.0.1', 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        yield SimpleNamespace(url=f'http://127.0.0.1:{http.server_port}', requests=requests)
        http.shutdown()


def test_a_download_tries_each_mirror_and_resumes(run, server, tmp_path):
    mirrors = [f'--mirror={server.url}/{kind}' for kind in ('down', 'corrupt', 'flaky', 'good')]
    output = run('data', 'voc2007', *mirrors)
    assert '16 images in trainval' in output
    assert '7 images in test' in output
    assert server.requests[3][0] == 'good'
    assert server.requests[3][1] > 0
    assert len(list(tmp_path.glob('data/VOCdevkit/VOC2007/JPEGImages/*'))) == 23
    count = len(server.requests)
    run('data', 'voc2007', *mirrors)
    assert len(server.requests) == count


def test_a_wrong_checksum_leaves_nothing(run, server, tmp_path):
    assert 'wrong checksum' in run('data', 'voc2007', f'--mirror={server.url}/corrupt', status=1)
    assert not list((tmp_path / 'data').iterdir())


def test_local_archives_are_verified_and_overwrite_nothing(run, archives, tmp_path):
    for name, content in archives.items():
        (tmp_path / name).write_bytes(content)
    assert '7 images in test' in run('data', 'voc2007', '--archive', *archives)
    edited = next(tmp_path.glob('data/VOCdevkit/VOC2007/Annotations/*'))
    edited.write_text(text := edited.read_text() + '<!-- mended -->')
    assert '1 files differ' in run('data', 'voc2007', '--archive', *archives)
    assert edited.read_text() == text
    (tmp_path / name).write_bytes(content[:-2000])
    assert 'fails its checksum' in run('data', 'voc2007', '--archive', name, status=1)


@pytest.mark.parametrize(
    ('fields', 'cause'),
    [
        (dict(name='../../../escaped'), 'leaves the folder'),
        (dict(name='VOC2007/link', type=tarfile.SYMTYPE, linkname='..'), 'is a link'),
        (dict(name='VOC2007/large', size=2**40), 'over the limit'),
        (dict(name='VOC2007/cut', size=5000), 'truncated'),
    ],
)
def test_a_hostile_archive_is_refused(run, tmp_path, fields, cause):
    member = tarfile.TarInfo()
    for name, value in fields.items():
        setattr(member, name, value)
    (tmp_path / 'bad.tar').write_bytes(member.tobuf() + bytes(1024))
    assert cause in run('data', 'voc2007', '--archive', 'bad.tar', status=1)
    assert [path.name for path in tmp_path.rglob('*') if path.is_file()] == ['bad.tar']
