import aisafe_web.jobs.fields
import django.db.models.deletion
import django.utils.timezone
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('uploads', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Site',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('identity', models.UUIDField(default=uuid.uuid4)),
            ],
        ),
        migrations.CreateModel(
            name='Worker',
            fields=[
                ('id', models.UUIDField(primary_key=True, serialize=False)),
                ('device', models.CharField(default='cpu', max_length=16)),
                ('places', models.PositiveSmallIntegerField(default=1)),
                ('heartbeat_at', models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name='Job',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ('tool', models.CharField(max_length=64)),
                ('kind', models.CharField(choices=[('run', 'Run'), ('inspect', 'Inspect'), ('sample', 'Sample')], default='run', max_length=16)),
                ('options', aisafe_web.jobs.fields.VerbatimJSONField(default=dict)),
                ('sealed_options', models.TextField(blank=True)),
                ('state', models.CharField(choices=[('queued', 'Waiting'), ('running', 'Working'), ('done', 'Done'), ('failed', 'Failed'), ('cancelled', 'Cancelled')], db_index=True, default='queued', max_length=16)),
                ('progress', models.FloatField(default=0)),
                ('stage', models.TextField(blank=True)),
                ('remaining_s', models.FloatField(null=True)),
                ('interim', aisafe_web.jobs.fields.VerbatimJSONField(default=dict)),
                ('checkpoint_key', models.CharField(blank=True, max_length=255)),
                ('claim', models.UUIDField(null=True)),
                ('attempts', models.PositiveSmallIntegerField(default=0)),
                ('heartbeat_at', models.DateTimeField(null=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('started_at', models.DateTimeField(null=True)),
                ('ended_at', models.DateTimeField(null=True)),
                ('error', models.TextField(blank=True)),
                ('remedy', models.CharField(blank=True, max_length=16)),
                ('verdict', models.CharField(blank=True, max_length=16)),
                ('delivered_in_part', models.BooleanField(default=False)),
                ('report', aisafe_web.jobs.fields.VerbatimJSONField(default=dict)),
                ('private_report', aisafe_web.jobs.fields.VerbatimJSONField(default=dict)),
                ('expired', models.BooleanField(default=False)),
                ('owner', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='jobs', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['-created_at'],
            },
        ),
        migrations.CreateModel(
            name='JobFile',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('name', models.CharField(max_length=255)),
                ('key', models.CharField(max_length=255)),
                ('size_bytes', models.BigIntegerField()),
                ('private', models.BooleanField(default=False)),
                ('reusable_as', models.CharField(blank=True, max_length=64)),
                ('shareable', models.BooleanField(default=False)),
                ('job', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='files', to='jobs.job')),
            ],
            options={
                'ordering': ['number'],
            },
        ),
        migrations.CreateModel(
            name='JobInput',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('input', models.CharField(max_length=64)),
                ('name', models.CharField(max_length=255)),
                ('job', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='inputs', to='jobs.job')),
                ('upload', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='uses', to='uploads.upload')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Tally',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('tool', models.CharField(max_length=64)),
                ('state', models.CharField(choices=[('queued', 'Waiting'), ('running', 'Working'), ('done', 'Done'), ('failed', 'Failed'), ('cancelled', 'Cancelled')], max_length=16)),
                ('at_most_s', models.FloatField()),
                ('count', models.BigIntegerField(default=0)),
                ('total_s', models.FloatField(default=0)),
            ],
            options={
                'unique_together': {('tool', 'state', 'at_most_s')},
            },
        ),
        migrations.AddIndex(
            model_name='job',
            index=models.Index(fields=['owner', 'kind', 'created_at'], name='job_listing'),
        ),
        migrations.AddIndex(
            model_name='job',
            index=models.Index(fields=['owner', 'kind', 'started_at'], name='job_last_served'),
        ),
        migrations.AddIndex(
            model_name='job',
            index=models.Index(fields=['owner', 'kind', 'state'], name='job_running'),
        ),
        migrations.AddIndex(
            model_name='job',
            index=models.Index(fields=['kind', 'expired', 'ended_at'], name='job_expiry'),
        ),
    ]
