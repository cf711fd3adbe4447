"""Files for other programs."""

from ccdca_hpc.report.contents import Contents
from ccdca_hpc.report.export.bedpe import bedpe_files
from ccdca_hpc.report.export.circos import circos_files
from ccdca_hpc.report.export.cytoscape import cytoscape_files
from ccdca_hpc.report.export.gwes_explorer import gwes_explorer_files
from ccdca_hpc.report.export.selection import Selection
from ccdca_hpc.settings.report import EXPORT_FORMATS, ExportSettings
from ccdca_hpc.store.results import Results

WRITERS = dict(
    zip(EXPORT_FORMATS, (gwes_explorer_files, cytoscape_files, circos_files, bedpe_files), strict=True)
)


def export_files(results: Results, settings: ExportSettings) -> dict[str, bytes]:
    """The content of each file, by its path under the output folder."""
    selection = Selection(Contents(results), settings)
    return {
        f"{program}/{name}": text.encode()
        for program in ([settings.format] if settings.format else WRITERS)
        for name, text in WRITERS[program](selection).items()
    }
