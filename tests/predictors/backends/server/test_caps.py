"""What a run may spend on a server, and what it is counted as having spent."""

import pytest
from mock_server import PASSING_FAULTS, at_random
from server_asking import SHARES, ask, choice, merged, until_stopped

from manyfolk.core.errors import InputError, RunStopped
from manyfolk.predictors.backends.meter import Budget, CapReached, Meter, Spend


def test_an_estimate_before_the_probe_spans_the_readings(serve, build):
    server = serve()
    least, most = build(server.url, price={"input": 1, "output": 1}).cost_range(choice())
    assert (least.prompts, most.prompts, server.requests) == (1, 20, [])
    assert most.dollars == pytest.approx(most.tokens / 1e6)


@pytest.mark.parametrize("cap", [{"prompts": 7}, {"tokens": 700}, {"dollars": 0.0014}])
def test_a_cap_is_used_up_but_never_passed(serve, connect, cap):
    server, meter = serve(), Meter(Budget(**cap))
    model = connect(server, price={"input": 2, "output": 2})
    answers = until_stopped(model.choose([choice(age) for age in range(10, 99)], meter), CapReached, "cap of")
    [(name, limit)] = cap.items()
    assert limit - getattr(model.cost_range(choice())[1], name) < getattr(meter.spent, name) <= limit
    assert len(answers) == len(server.requests) == meter.spent.prompts
    assert meter.spent.dollars == pytest.approx(server.billed_tokens * 2e-6)


def test_thoughts_that_only_the_total_shows_count_towards_the_cap(serve, connect):
    server, meter = serve(thinks="total"), Meter(Budget(dollars=0.005))
    model = connect(server, price={"input": 0, "output": 1})
    answers = until_stopped(model.choose([choice(age) for age in range(99)], meter), CapReached, "cap of")
    assert meter.spent.tokens == server.billed_tokens
    assert 0 < 30e-6 * len(answers) < meter.spent.dollars <= 0.005


def test_a_cap_strands_no_samples(serve, connect):
    server = serve(rejects=("n",))
    batches = connect(server, read="samples").choose([choice(age) for age in range(8)], Meter(Budget(prompts=50)))
    assert until_stopped(batches, CapReached, "50 prompts") == {0: SHARES, 1: SHARES}
    assert len(server.requests) == 40


def test_a_cap_on_dollars_needs_a_price(serve, build):
    with pytest.raises(InputError, match="needs the model's price"):
        build(serve().url).connect(Meter(Budget(dollars=1)))


def test_unreported_usage_counts_as_the_most_it_could_be(serve, connect):
    model, meter = connect(serve(reports_usage=False)), Meter()
    ask(model, meter=meter)
    assert meter.spent == model.cost_range(choice())[1]


def test_the_spending_on_record_is_never_less_than_the_bill(serve, connect):
    server, recorded, short = serve(), [], []
    model = connect(server)

    def check(number, prompt):
        billed = server.billed_tokens
        short.append(recorded[-1].prompts <= number or recorded[-1].tokens < billed)

    server.fault = check
    merged(model.choose([choice(age) for age in range(60)], Meter(on_spend=recorded.append)))
    assert short == [False] * 60
    assert recorded[-1] == Spend(60, server.billed_tokens)


def test_nothing_is_sent_that_could_not_be_put_on_record(serve, connect):
    def fill_the_disk(spend):
        if spend.prompts > 10:
            raise RunStopped("The disk is full.")

    server = serve()
    batches = connect(server).choose([choice(age) for age in range(60)], Meter(on_spend=fill_the_disk))
    assert 0 < len(until_stopped(batches, RunStopped, "disk is full")) == len(server.requests) <= 10


@pytest.mark.parametrize("cap", [{"prompts": 30}, {"tokens": 3000}])
def test_a_cap_holds_on_a_flaky_server(serve, connect, cap):
    server, meter = serve(), Meter(Budget(**cap))
    model = connect(server)
    server.fault = at_random(PASSING_FAULTS, 0.4, seed=1)
    answers = until_stopped(model.choose([choice(age) for age in range(99)], meter), CapReached, "cap of")
    assert len(server.requests) == meter.spent.prompts <= cap.get("prompts", 99)
    assert server.billed_tokens <= meter.spent.tokens <= cap.get("tokens", 99_999)
    assert len(answers) == server.sold.total()
