"""All the figures of any result, for what shows one without being its page: pins and notebooks."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from sdm_core.experiments._shared.results import BaseResult
from sdm_core.figures import (
    capacity,
    classify,
    forgetting,
    geometry,
    induction,
    introduction,
    letters,
    machine,
    number_game,
    overflow,
    pictures,
    prior,
    rating_form,
    readings,
    relatives,
    voters,
)
from sdm_core.figures.chart import Chart
from sdm_core.figures.drawing import Drawing

Figure: TypeAlias = Chart | Drawing

# By experiment, in the order of its page.
_FIGURES: dict[str, Callable[[Any], Sequence[Figure]]] = {
    "introduction": lambda result: [introduction.figure(result)],
    "machine": lambda result: [machine.machine(result)],
    "pictures": lambda result: [pictures.filmstrip(result), voters.voters(result), pictures.shelf(result)],
    "prototype": lambda result: [pictures.emergence(result)],
    "sequence": lambda result: [pictures.chain(result)],
    "damage": lambda result: [pictures.survivors(result), pictures.recall_by_damage(result)],
    "classify": lambda result: [classify.vote(result), classify.accuracy(result), classify.confusions(result)],
    "geometry": lambda result: [geometry.distances(result)],
    "overlap": lambda result: [
        geometry.two_cues(result),
        geometry.shared_rows(result, log=False),
        geometry.shared_rows(result, log=True),
    ],
    "capacity": lambda result: [
        *([capacity.trajectories(result)] if result.settings.own_address else []),
        capacity.share_recalled(result),
        capacity.new_against_old(result),
    ],
    "load": lambda result: [capacity.error_by_load(result), capacity.radius_by_load(result)],
    "designer": lambda result: [capacity.locations_by_radius(result)] if result.design else [],
    "side_by_side": lambda result: [relatives.four_reads(result)],
    "relatives_load": lambda result: [relatives.recall_by_load(result), relatives.words_by_locations(result)],
    "attention_weights": lambda result: [relatives.weights(result)],
    "readings": lambda result: [readings.relabelled(result)],
    "overflow": lambda result: [overflow.counters(result)],
    "saturation": lambda result: [overflow.argument(result)],
    "guard": lambda result: [overflow.timings(result)],
    "history": lambda result: [forgetting.counters(result)],
    "rehearsal": lambda result: [forgetting.recalled(result), forgetting.error_by_rehearsal(result)],
    "forgetting": lambda result: [forgetting.error_by_age(result)],
    "overwrite": lambda result: [forgetting.writes_needed(result)],
    "retention": lambda result: [forgetting.error_by_step(result)],
    "letter_cue": lambda result: [letters.reconstructions(result), letters.bayes_rule(result)],
    "letter_scatter": lambda result: [
        *([letters.scatter(result)] if len(result.records) else []),
        letters.scores(result),
    ],
    "letters": lambda result: [letters.figure_3(result), letters.empty_reads(result)],
    "letter_errors": lambda result: [letters.scores(result), letters.likelihoods(result)],
    "argument": lambda result: [induction.tree(result)],
    "induction": induction.by_locations,
    "people": lambda result: induction.ratings(result) if result.settings.ratings else [rating_form.form(result)],
    "number_game": lambda result: [number_game.generalisation(result)],
    "number_game_size": lambda result: [number_game.by_locations(result)],
    "prior": lambda result: [prior.implied_priors(result)],
    "prior_step": lambda result: [prior.by_step(result)],
    "prior_change": lambda result: [prior.through_a_change(result)],
}


def figures_of(result: BaseResult[Any]) -> list[Figure]:
    """Draw a result as its page does.

    Parameters
    ----------
    result : Result
        Of any experiment.

    Returns
    -------
    list of Chart or Drawing
        Empty for an experiment that has no figures here.

    Examples
    --------
    >>> from sdm_core.experiments import load
    >>> [figure.title for figure in figures_of(load.run(load.Settings(words=20)))]
    ['Recall against load', 'Bits wrong, by radius and load']
    """
    draw = _FIGURES.get(type(result).__module__.removeprefix("sdm_core.experiments."))
    return list(draw(result)) if draw else []
