// Builds the figures that the run's data call for.
import { ancestryFigures } from "./ancestry.js";
import { artefactFigures } from "./artefacts.js";
import { assignmentFigures } from "./assignment.js";
import { cleaningFigures } from "./cleaning.js";
import { button } from "./controls.js";
import { data } from "./data.js";
import { html } from "./dom.js";
import { drawFigures } from "./figure.js";
import { loadingsFigure } from "./loadings.js";
import { mapFigure, placedTable } from "./map.js";
import { fstTable, scanFigures } from "./markers.js";
import { mixtureFigure } from "./mixture.js";
import { selectionPanel } from "./panel.js";
import { rescalingFigures } from "./rescaling.js";
import { stabilityFigures } from "./stability.js";
import { axesTable, varianceFigure } from "./variance.js";
import { linkWarnings } from "./warnings.js";

function fitFigures() {
    mapFigure({
        title: "The map",
        caption: "Axis labels give each axis's share of the variance." + (data.maps[0].error
            ? " A placed or selected sample's interval reflects its missing and pseudo-haploid " +
              "calls, and no other error." : ""),
    }, data.maps);
    if (data.cleaning)
        cleaningFigures(data.cleaning);
    placedTable();
    varianceFigure(data.variance);
    axesTable(data.variance, data.cleaning);
    if (data.cleaning)
        artefactFigures(data.cleaning);
    loadingsFigure(data.loadings);
    if (data.scan)
        scanFigures(data.scan);
    if (data.fst)
        fstTable(data.fst);
    mixtureFigure(data.mixture);
}

// The text is also selected, for browsers that keep a file's script from the clipboard.
function offerCopy(section) {
    const text = section.querySelector(".copy");
    section.querySelector("header").append(button("Copy", () => {
        window.getSelection().selectAllChildren(text);
        document.execCommand("copy");
    }, "copy"));
}

const FIGURES = {
    pca: fitFigures,
    project: fitFigures,
    sensitivity() {
        stabilityFigures(data.stability);
        mixtureFigure(data.mixture);
        cleaningFigures(data.cleaning);
        placedTable();
        artefactFigures(data.cleaning);
    },
    assign: () => assignmentFigures(data.assignment),
    rescale: () => rescalingFigures(data.rescaling),
    ancestry: () => ancestryFigures(data.ancestry),
};

linkWarnings();
FIGURES[data.analysis]();
selectionPanel();
document.querySelector("nav").append(html("a", { href: "#methods" }, "Methods"));
document.querySelectorAll("#methods, #command").forEach(offerCopy);
drawFigures();
