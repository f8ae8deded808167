import asyncio

from dashboard.live.sharing import SharedCalls


def test_those_who_ask_during_a_call_share_the_next_even_if_one_leaves():
    async def story():
        shared = SharedCalls()
        begun = asyncio.Queue()
        may_end = asyncio.Event()
        numbers = iter(range(10))

        async def call():
            number = next(numbers)
            begun.put_nowait(number)
            await may_end.wait()
            return number

        early = [asyncio.create_task(shared.ask("key", call)) for _ in range(2)]
        await begun.get()
        leaver, *late = [asyncio.create_task(shared.ask("key", call)) for _ in range(3)]
        await asyncio.sleep(0)
        leaver.cancel()
        may_end.set()
        return await asyncio.gather(*early, *late), await shared.ask("key", call)

    assert asyncio.run(story()) == ([0, 0, 1, 1], 2)
