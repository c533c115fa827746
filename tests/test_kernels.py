import pytest
import torch

from unbraid.runtime.kernels import LSTM, Dropout


@pytest.mark.parametrize(("steps", "batch"), [(1, 1), (1, 3), (4, 1), (5, 3)])
@pytest.mark.parametrize("frozen_inputs", [True, False])
def test_the_tuned_lstm_has_torchs_outputs_and_gradients(steps, batch, frozen_inputs):
    torch.manual_seed(0)
    lstm = LSTM(7, 5).double()
    inputs = torch.randn(steps, batch, 7, dtype=torch.double, requires_grad=not frozen_inputs)
    weights = torch.randn(steps, batch, 5, dtype=torch.double)
    leaves = [*lstm.parameters(), *([] if frozen_inputs else [inputs])]
    results = []
    for lstm.tuned in (True, False):
        states = lstm.states(inputs)
        results.append([states, *torch.autograd.grad(states, leaves, weights)])
    assert results[0][0].grad_fn.name() != results[1][0].grad_fn.name()
    torch.testing.assert_close(*results)


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropout, ones = Dropout(0.2), torch.ones(401, 333)
    dropped = dropout(ones)
    assert (dropped == 0).float().mean() == pytest.approx(0.2, abs=0.005)
    assert dropped.mean() == pytest.approx(1, abs=0.01)
    assert torch.equal(dropout.eval()(ones), ones)
