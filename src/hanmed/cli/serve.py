"""hanmed serve."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, get_app_dir

from hanmed import HanmedError, load
from hanmed.cli import options
from hanmed.core.errors import needs_extra
from hanmed.tagging.folder import bundled_names

_SHORTEST_TOKEN = 16


def serve(
    models: Annotated[
        list[str] | None, Argument(metavar="MODEL...", help="Bundled names or folders.", show_default="all bundled")
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free one.")] = 8765,
    host: Annotated[
        str, Option(help="The address to listen on. Any but this machine's own needs a token.")
    ] = "127.0.0.1",
    token: Annotated[str | None, Option(envvar="HANMED_TOKEN", help="The secret that clients must send.")] = None,
    allow_host: Annotated[list[str] | None, Option(help="Another name by which clients reach this server.")] = None,
    folder: Annotated[
        Path | None, Option(help="Where batches and corrections are kept.", show_default="your own settings folder")
    ] = None,
    browser: Annotated[
        bool | None, Option("--open/--no-open", help="Open the page in a browser.", show_default="from a terminal")
    ] = None,
    terms: options.TermsFile = None,
    terms_label: options.TermsLabel = None,
    threads: options.Threads = None,
    device: options.ExtractionDevice = "cpu",
) -> None:
    """Open the review page, and answer POST /extract."""
    import socket
    import webbrowser

    with needs_extra("serve"):
        import uvicorn

        from hanmed.serving.app import create_app
        from hanmed.serving.guard import is_loopback

    if not token and not all(map(is_loopback, [host, *(allow_host or [])])):
        raise HanmedError("Other machines could reach this server, so it needs a token. Set HANMED_TOKEN or --token.")
    if token and not (len(token) >= _SHORTEST_TOKEN and token.isascii() and token.isprintable() and " " not in token):
        raise HanmedError(f"The token must be at least {_SHORTEST_TOKEN} ASCII characters, with no space.")
    bundled = bundled_names()
    given = list(dict.fromkeys(models or reversed(bundled)))
    names = [model if model in bundled else Path(model).resolve().name for model in given]
    if len(set(names)) < len(names):
        raise HanmedError("Two of these models have the same name. Rename one folder.")
    if terms and len(given) > 1:
        raise HanmedError(f"--terms belongs to one model. Name it, as in: hanmed serve {given[0]} --terms {terms}")
    loaded = {
        name: load(m, terms=terms, terms_label=terms_label, threads=threads, device=device)
        for name, m in zip(names, given, strict=True)
    }
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise HanmedError(f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # Not the roaming folder, which Windows copies to the network.
    folder = folder or Path(get_app_dir("hanmed", roaming=False))
    app = create_app(
        loaded, folder, token=token, names=[host, socket.gethostname(), *(allow_host or [])] if token else []
    )
    shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
    address = f"http://{shown}:{listener.getsockname()[1]}/"
    print(f"Open {address} in a browser. Reviews are kept in {folder}. Ctrl-C stops.", file=sys.stderr, flush=True)
    if sys.stderr.isatty() if browser is None else browser:
        from threading import Thread

        Thread(target=webbrowser.open, args=[address], daemon=True).start()
    config = uvicorn.Config(app, log_level="warning", access_log=False, ws="none", timeout_graceful_shutdown=10)
    uvicorn.Server(config).run([listener])
