"""The words and the spikes for each of a trial's beats: see, attend, act, reward, learn."""

from dataclasses import replace

from tiapp.gui.state.scene import Beat, Scene
from tiapp.words import listed


def narration(scene: Scene) -> str:
    """What happens on the scene's beat, in a sentence or two."""
    moment, explanation = scene.moment, scene.explanation
    assert explanation
    if scene.beat == Beat.SEE:
        return f"The board shows {listed([moment.names[item] for item in moment.board])}."
    if scene.beat == Beat.REWARD:
        taken = moment.board[moment.position]
        if moment.answer is None:
            verdict = "This board has no right answer."
        elif moment.answer == taken:
            verdict = f"{moment.names[taken]} is the right answer."
        else:
            verdict = f"The right answer is {moment.names[moment.answer]}."
        outcomes = {
            True: "The choice is rewarded.",
            False: "The choice is not rewarded.",
            None: "This is a test, so the subject is not told.",
        }
        return f"{verdict} {outcomes[moment.rewarded]}"
    texts = {Beat.ATTEND: explanation.attend, Beat.ACT: explanation.act}
    return texts.get(scene.beat, explanation.learn)


def up_to_beat(scene: Scene) -> Scene:
    """The scene with a network's spikes held back until their beat.

    See shows the raster's first period. Before Learn, the trial is drawn as a probe would be.
    """
    draw = scene.run.model.raster if scene.run.model.has_raster else None
    if scene.beat == Beat.LEARN or scene.time_step is not None or not (draw and scene.rasters):
        return scene
    probe = replace(scene.moment, rewarded=None)
    test = draw(probe)
    diagram = scene.run.model.network_diagram(probe) if scene.diagram else None
    seen = int(test.periods[0].stop) if test.periods and scene.beat == Beat.SEE else None
    return replace(scene, rasters=(*scene.rasters[:-1], test), diagram=diagram, time_step=seen)
