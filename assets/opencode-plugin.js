// Brimline's guard, for OpenCode 1 and 2: a tool call waits here while its plan is paused.
// `brimline connect opencode --guard` wrote this file, and `brimline disconnect opencode` removes it.
import { spawn } from "node:child_process"

const program = "brimline"

// sessions has, by id, the provider and model of the last request, a warning for the model, and the calls that wait.
const sessions = new Map()
function session(id) {
  if (!sessions.has(id)) sessions.set(id, { service: "", waiting: new Set() })
  return sessions.get(id)
}

const noteModel = (id, model) => Object.assign(session(id), { service: model?.providerID ?? "", model: model?.id })

// A subagent is guarded with the session that started it.
async function topOf(id, parentOf) {
  session(id).top ??= parentOf(id).then((parent) => (parent ? topOf(parent, parentOf) : id), () => id)
  return session(id).top
}

function toolName(tool) {
  return tool === "bash" || tool === "shell" ? "Bash" : tool.replace(/^brimline_/, "mcp__brimline__")
}

// hold lets the call go ahead after any failure of Brimline's, and throws only to refuse it.
async function hold({ sessionID, tool }, input, cwd, parentOf) {
  const own = session(sessionID)
  const top = await topOf(sessionID, parentOf)
  const call = {
    hook_event_name: "PreToolUse", session_id: top, agent_id: top === sessionID ? "" : sessionID,
    cwd, model: own.model, tool_name: toolName(tool), tool_input: { command: input?.command },
  }
  let child
  const answer = await new Promise((done) => {
    let output = ""
    child = spawn(program, ["hook", "opencode"], { stdio: ["pipe", "pipe", "ignore"], env: { ...process.env, BRIMLINE_SERVICE: own.service } })
    own.waiting.add(child)
    child.on("error", () => done("")).on("close", () => done(output))
    child.stdout.on("data", (data) => (output += data))
    child.stdin.on("error", () => {}).end(JSON.stringify(call))
  }).then((output) => JSON.parse(output).hookSpecificOutput).catch(() => undefined)
  own.waiting.delete(child)
  if (child?.killed) throw new Error("The call was interrupted while Brimline held it.")
  if (answer?.permissionDecision === "deny") throw new Error(answer.permissionDecisionReason)
  own.warning ??= answer?.additionalContext
}

function tell(id, append) {
  if (session(id).warning) append(session(id).warning)
  session(id).warning = undefined
}

export default {
  id: "brimline",

  // Version 1.
  server: async ({ client, directory }) => {
    const parentOf = async (id) => (await client.session.get({ path: { id } })).data?.parentID
    return {
      "chat.params": async ({ sessionID, agent, model }) => void (agent === "title" || noteModel(sessionID, model)),
      "tool.execute.before": (call, { args }) => hold(call, args, directory, parentOf),
      "tool.execute.after": async ({ sessionID }, result) => {
        if (typeof result?.output === "string") tell(sessionID, (text) => (result.output += "\n\n" + text))
      },
      "shell.env": async ({ sessionID }, { env }) => {
        if (sessionID) Object.assign(env, { OPENCODE_SESSION_ID: await topOf(sessionID, parentOf), BRIMLINE_SERVICE: session(sessionID).service })
      },
      // Without this, a call that the user interrupted would run when the pause ends.
      event: async ({ event }) => {
        if (event.type === "session.idle") sessions.get(event.properties.sessionID)?.waiting.forEach((child) => child.kill())
      },
    }
  },

  // Version 2. Version 1 calls this too, with no hooks to offer.
  setup: async (ctx) => {
    if (!ctx.tool?.hook) return
    const parentOf = async (sessionID) => (await ctx.session.get({ sessionID })).parentID
    let last // a new shell is not told its session, but follows the call that asked for it
    await ctx.session.hook("context", async ({ sessionID, model }) => void noteModel(sessionID, model))
    await ctx.tool.hook("execute.before", async (call) => {
      await hold(call, call.input, ctx.location.directory, parentOf)
      last = call.sessionID
    })
    await ctx.tool.hook("execute.after", async ({ sessionID, result }) => {
      if (Array.isArray(result?.content)) tell(sessionID, (text) => result.content.push({ type: "text", text }))
    })
    await ctx.shell.hook("create.before", async ({ env }) => {
      env.BRIMLINE_SERVICE = session(env.OPENCODE_SESSION_ID ?? last).service
    })
  },
}
