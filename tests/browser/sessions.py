"""A page that is open in a front end, and the kernel behind it."""

import ast
import time


class Session:
    """One open page. `errors` collects what the page threw, and SVG that it refused."""

    def __init__(self, page, server):
        self.page, self.server, self.errors = page, server, []
        page.on("pageerror", self._note)
        page.on("console", self._note_bad_drawing)

    def _note_bad_drawing(self, message):
        if message.type == "error" and "> attribute" in message.text:
            self.errors.append(message.text)

    def _note(self, error):
        self.errors.append(str(error))

    def start(self, dark):
        """Run the cells, unless the front end does so itself."""

    def close(self):
        self.page.close()


class KernelSession(Session):
    """An open notebook. Subclasses give the scripts that run code and that name the session."""

    ASK: str
    SESSION_ID: str

    def run(self, code, answer="None"):
        """Run `code` in the kernel, and return the literal value of the expression `answer`."""
        reply = self.page.evaluate(self.ASK, f"{code}\n_answer = repr({answer})")
        if reply["status"] != "ok":
            raise RuntimeError("\n".join(reply["traceback"]))
        text = reply["user_expressions"]["answer"]["data"]["text/plain"]
        return ast.literal_eval(ast.literal_eval(text))

    def begin(self, code):
        """Start `code` in the kernel, and return while it runs."""
        self.page.evaluate(f"(code) => {{ ({self.ASK})(code); }}", code)

    def value(self, expression):
        return self.run("", expression)

    def until(self, expression, seconds=30):
        """Wait for `expression` to be true in the kernel."""
        deadline = time.monotonic() + seconds
        while not self.value(f"bool({expression})"):
            assert time.monotonic() < deadline, f"Never true: {expression}"
            self.page.wait_for_timeout(30)

    def close(self):
        id = self.page.evaluate(self.SESSION_ID)
        super().close()
        self.server.delete(f"api/sessions/{id}")


class NotebookSession(KernelSession):
    """Notebook 7, which is built from the parts of JupyterLab."""

    ASK = """async (code) => {
        const kernel = window.jupyterapp.shell.currentWidget.sessionContext.session.kernel;
        const request = {code, silent: true, user_expressions: {answer: "_answer"}};
        return (await kernel.requestExecute(request).done).content;
    }"""
    SESSION_ID = "jupyterapp.shell.currentWidget.sessionContext.session.id"

    def start(self, dark):
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status"
            " === 'idle'"
        )
        if self.server.front_end == "lab":
            self.page.evaluate("jupyterapp.restored.then(() => jupyterapp.shell.collapseLeft())")
        # The server remembers the theme that an earlier notebook left.
        if dark or self.page.locator("body[data-jp-theme-light=false]").count():
            self.theme("Dark" if dark else "Light")
        self.errors.clear()
        self.command("notebook:run-all-cells")

    def command(self, name, **arguments):
        script = "async ([name, args]) => { await jupyterapp.commands.execute(name, args); }"
        self.page.evaluate(script, [name, arguments])

    def theme(self, shade):
        self.command("apputils:change-theme", theme=f"JupyterLab {shade}")
        self.page.wait_for_selector(
            f"body[data-jp-theme-name='JupyterLab {shade}']", state="attached"
        )
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")


class LabSession(NotebookSession):
    """JupyterLab, whose page stays open for the next notebook."""

    # anywidget leaves each style sheet in the page, under the name of the widget's class.
    CLOSE_NOTEBOOK = """async () => {
        const notebook = jupyterapp.shell.currentWidget;
        await notebook.sessionContext.shutdown();
        notebook.dispose();
        document.querySelectorAll("style[id^=rocwidgets]").forEach((sheet) => sheet.remove());
    }"""

    def close(self):
        self.page.remove_listener("pageerror", self._note)
        self.page.remove_listener("console", self._note_bad_drawing)
        self.page.mouse.move(0, 0)
        self.page.mouse.up()  # A test may have failed in mid-drag.
        self.page.context.clear_permissions()
        self.page.evaluate(self.CLOSE_NOTEBOOK)
        self.server.idle_pages.append(self.page)


class ClassicSession(KernelSession):
    """Notebook 6, which has no dark theme."""

    ASK = """(code) => new Promise((done) => Jupyter.notebook.kernel.execute(
        code,
        {shell: {reply: (message) => done(message.content)}},
        {silent: true, user_expressions: {answer: "_answer"}},
    ))"""
    SESSION_ID = "Jupyter.notebook.session.id"

    def start(self, dark):
        self.page.wait_for_function(
            "window.Jupyter?.notebook?.kernel?.widget_manager"
            " && Jupyter.notebook.kernel.info_reply.status"
        )
        self.errors.clear()
        self.page.evaluate("Jupyter.notebook.execute_all_cells()")
