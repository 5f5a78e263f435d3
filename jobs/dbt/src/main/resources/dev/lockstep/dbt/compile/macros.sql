{# Added to the temporary copy of a project. ORIGINAL_ stands for dbt's macro, or for the project's own, renamed. #}

{# Unlike dbt's own macros, --full-refresh gives the full form even of a model with `full_refresh: false`. #}
{% macro lockstep_wants_full() %}
  {{ return(flags.FULL_REFRESH or (model is mapping and model.get('lockstep_full', false))) }}
{% endmacro %}

{% macro should_full_refresh() %}
  {{ return(lockstep_wants_full() or ORIGINAL_should_full_refresh()) }}
{% endmacro %}

{% macro is_incremental() %}
  {% if not execute or lockstep_wants_full() %}
    {{ return(false) }}
  {% endif %}
  {{ return((model is mapping and 'lockstep_certain' in model.get('tags', [])) or ORIGINAL_is_incremental()) }}
{% endmacro %}

{# Called from within a model, the one place where `this` and `config` mean what they do in a run. #}
{% macro lockstep_rendered() %}
  {% set rendered = {'is_incremental': true if is_incremental() else false} %}
  {% for form in ['incremental', 'full'] %}
    {% do model.update({'lockstep_full': form == 'full'}) %}
    {% do rendered.update({form: {'pre-hook': [], 'post-hook': []}}) %}
    {% for key, hooks in rendered[form].items() %}
      {% for hook in model['config'].get(key, []) %}
        {% do hooks.append({'sql': render(hook['sql']), 'transaction': hook['transaction']}) %}
      {% endfor %}
    {% endfor %}
  {% endfor %}
  {{ return(tojson(rendered)) }}
{% endmacro %}
