"""The baseline of throughput.py: the least that a LangGraph chat can do. Aegra loads it by its path."""

from typing import Any

from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.graph.state import CompiledStateGraph


def chat_graph() -> CompiledStateGraph[Any, Any, Any, Any]:
    model = ChatOpenAI(model="fake", use_responses_api=False)

    async def respond(state: MessagesState) -> dict[str, Any]:
        return {"messages": [await model.ainvoke(state["messages"])]}

    return StateGraph(MessagesState).add_node(respond).add_edge(START, "respond").compile()
