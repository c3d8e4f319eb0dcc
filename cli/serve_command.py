"""`segue serve`."""

from typing import Annotated

import typer

from .options import SourceOption

app = typer.Typer()


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="Beyond loopback, SEGUE_SERVER_TOKEN must be set.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 2024,
    browser: Annotated[bool, typer.Option(help="Open the web page.")] = True,
    source: SourceOption = None,
) -> None:
    """Serve your threads to the web page, LangGraph Studio and the SDK."""
    import webbrowser
    from threading import Timer

    from ..server.launch import serve as run
    from ..utils.settings import load_settings
    from .console import note, write
    from .notices import show_notices

    show_notices()
    settings = load_settings()

    def announce(url: str) -> None:
        from ..server.access import STUDIO
        from ..server.page_routes import PAGE

        write(f"Page    {url}{PAGE}\nStudio  {STUDIO}/studio/?baseUrl={url}\nAPI     {url}")
        if settings.server_token:
            note("Add #token= and your SEGUE_SERVER_TOKEN to the page's address.")
        note("Ctrl-C stops the server.")
        if browser:
            # The socket opens just after this call, and a terminal browser would never return.
            opener = Timer(0.3, webbrowser.open, [url + PAGE])
            opener.daemon = True
            opener.start()

    run(settings, host, port, source or [], announce)
