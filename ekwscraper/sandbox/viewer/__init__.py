"""A stand-in for the land register viewer, with invented registers and switchable faults.

    register = clean(1, "flat")            # invent(1) has a past of its own
    mortgage = register.add_mortgage(450_000, "CHF")
    viewer = Viewer([register, *map(invent, range(2, 20))])
    with serving(viewer) as server:        # crawl with -a base_url=server.url
        register.strike(mortgage)
        viewer.inject(Fault.REDESIGNED, role="IV")

Without a server, `render` gives a visit's pages and `save` writes them to files. A `Register` is
its own truth: `encumbrances`, `mortgages`, `claims`, `holders`, `pending`.

It shares nothing with the reader. Markup follows real captures where they exist. Pending
applications, struck entries, parties other than persons and banks, usufruct and co-operative
rights, the full view's shell and mortgages, and all error pages are imitations.
"""

from ekwscraper.reading.values.dates import WARSAW
from ekwscraper.sandbox.viewer.faults import Fault
from ekwscraper.sandbox.viewer.generator import clean, invent
from ekwscraper.sandbox.viewer.names import BANKS
from ekwscraper.sandbox.viewer.pages import render, save
from ekwscraper.sandbox.viewer.parts import SECTIONS, Entity, Migration, Person
from ekwscraper.sandbox.viewer.register import Register
from ekwscraper.sandbox.viewer.site import Viewer

__all__ = [
    "BANKS",
    "SECTIONS",
    "WARSAW",
    "Entity",
    "Fault",
    "Migration",
    "Person",
    "Register",
    "Viewer",
    "clean",
    "invent",
    "render",
    "save",
]
