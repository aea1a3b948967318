"""The pipe to the training process."""

from tinylm_tui.pipes import Child, ChildDiedError, Exchange
from tinylm_tui.processes import ONE_BLAS_THREAD
from tinylm_tui.trainer.messages import Report, Request

TrainerDiedError = ChildDiedError
TrainerProcess = Exchange[Request, Report]


def spawn(niceness: int) -> TrainerProcess:
    return Child("tinylm_tui.trainer.worker", [str(niceness)], ONE_BLAS_THREAD)
